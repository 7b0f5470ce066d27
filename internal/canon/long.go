package canon

import (
	"slices"
	"sync"
)

// A tool's output has an escape every dozen bytes, and the processor guesses
// each one wrong. Long strings therefore go through a small automaton, a block
// at a time and without branches, for as long as they hold only ordinary text:
// no control character, no closing quote, no \u or \/.

const (
	longString = 256
	blockSize  = 32
)

// A state is the shift at which a row of the automaton holds the next state.
const (
	inText      = 0
	afterSlash  = 8
	notOrdinary = 16
	stateMask   = 31
)

type automaton struct {
	next    [256]uint32
	decoded [2][256]byte // what a byte stands for in text, and after a backslash
}

var ordinary = sync.OnceValue(func() *automaton {
	a := new(automaton)
	for c := range 256 {
		fromText, fromSlash := inText, notOrdinary
		if c == '\\' {
			fromText = afterSlash
		} else if c < ' ' || c == '"' {
			fromText = notOrdinary
		}
		r, _, needs := readEscape([]byte{'\\', byte(c)})
		if needs == escaped {
			fromSlash = inText
		}
		a.next[c] = uint32(fromText<<inText | fromSlash<<afterSlash | notOrdinary<<notOrdinary)
		a.decoded[0][c], a.decoded[1][c] = byte(c), byte(r)
	}
	return a
})

// skipOrdinary passes whole blocks of ordinary text, and never stops inside an escape.
func skipOrdinary(src []byte, i int) int {
	next, state := &ordinary().next, uint32(inText)
	for ; i+blockSize <= len(src); i += blockSize {
		s, block := state, src[i:i+blockSize]
		for j := 0; j+4 <= len(block); j += 4 {
			s = next[block[j]] >> (s & stateMask)
			s = next[block[j+1]] >> (s & stateMask)
			s = next[block[j+2]] >> (s & stateMask)
			s = next[block[j+3]] >> (s & stateMask)
		}
		if s&stateMask == notOrdinary {
			break
		}
		state = s & stateMask
	}
	return i - int(state/afterSlash)
}

// decodeOrdinary decodes what skipOrdinary would pass, and returns the rest.
func decodeOrdinary(dst, body []byte) (_, rest []byte) {
	a, state, i := ordinary(), uint32(inText), 0
	for ; i+blockSize <= len(body); i += blockSize {
		dst = slices.Grow(dst, blockSize)
		s, n, out := state, uint32(0), (*[blockSize]byte)(dst[len(dst):len(dst)+blockSize])
		for _, c := range (*[blockSize]byte)(body[i:]) {
			out[n%blockSize] = a.decoded[s/afterSlash&1][c]
			s = a.next[c] >> (s & stateMask)
			n += ^s / afterSlash & 1 // a backslash is overwritten by what it stands for
		}
		if s&stateMask == notOrdinary {
			break
		}
		state, dst = s&stateMask, dst[:len(dst)+int(n)]
	}
	return dst, body[i-int(state/afterSlash):]
}

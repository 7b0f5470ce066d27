package record

import (
	"bytes"
	"crypto/ed25519"
	"sync"
	"sync/atomic"

	"filippo.io/edwards25519"
)

// bulkAfter is the number of checks from which tables pay for themselves.
const bulkAfter = 200

// A Verifier checks one key's signatures. A [PublicKey] is one.
type Verifier interface {
	Verify(message []byte, signature string) bool
}

// Bulk returns a verifier for many signatures, which any goroutine may use. It
// gives the answers of crypto/ed25519, but about twice as fast: that package
// spends its time doubling points, and with one key all of that can be done once.
func (p PublicKey) Bulk() Verifier {
	key, ok := Decode(string(p), ed25519.PublicKeySize)
	point, err := new(edwards25519.Point).SetBytes(key)
	if !ok || err != nil {
		return p
	}
	return &bulkKey{PublicKey: p, bytes: key, negated: sync.OnceValue(func() *multiples { return multiplesOf(point.Negate(point)) })}
}

type bulkKey struct {
	PublicKey
	bytes   []byte
	checks  atomic.Int64
	negated func() *multiples
}

// multiples holds n * 256^i times a point at [i][n]. Looking one up takes variable time, so it is for public values only.
type multiples [32][256]edwards25519.Point

func multiplesOf(point *edwards25519.Point) *multiples {
	table, step := new(multiples), new(edwards25519.Point).Set(point)
	for i := range table {
		row := &table[i]
		row[0].Set(edwards25519.NewIdentityPoint())
		for n := 1; n < len(row); n++ {
			row[n].Add(&row[n-1], step)
		}
		step.Add(&row[len(row)-1], step)
	}
	return table
}

var baseMultiples = sync.OnceValue(func() *multiples { return multiplesOf(edwards25519.NewGeneratorPoint()) })

// Verify checks that R = [S]B - [k]A, as in section 5.1.7 of RFC 8032.
func (b *bulkKey) Verify(message []byte, signature string) bool {
	if b.checks.Add(1) <= bulkAfter {
		return b.PublicKey.Verify(message, signature)
	}
	sig, ok := Decode(signature, ed25519.SignatureSize)
	if !ok {
		return false
	}
	r, s := sig[:32], sig[32:]
	if _, err := edwards25519.NewScalar().SetCanonicalBytes(s); err != nil {
		return false
	}
	k := hashToScalar(r, b.bytes, message).Bytes()
	sum, base, key := edwards25519.NewIdentityPoint(), baseMultiples(), b.negated()
	for i := range s {
		sum.Add(sum, &base[i][s[i]])
		sum.Add(sum, &key[i][k[i]])
	}
	return bytes.Equal(sum.Bytes(), r)
}

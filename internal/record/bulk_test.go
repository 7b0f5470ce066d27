package record

import (
	"bytes"
	"math/big"
	"slices"
	"testing"
)

func warmed(key PublicKey) Verifier {
	bulk := key.Bulk()
	for range bulkAfter {
		bulk.Verify(nil, "")
	}
	return bulk
}

func TestBulkAnswersAsTheStandardLibraryDoes(t *testing.T) {
	key := NewKey()
	bulk := warmed(key.Public())
	for n := range 512 {
		message := random(n)
		signature := key.Sign(message)
		flipped, _ := Decode(signature, 64)
		flipped[n/8] ^= 1 << (n % 8)
		if !bulk.Verify(message, signature) || bulk.Verify(append(message, 0), signature) || bulk.Verify(message, Encode(flipped)) {
			t.Fatalf("seed %s, message %x", key.Seed(), message)
		}
	}

	// Adding the group's order to S gives another encoding of the same signature.
	order, _ := new(big.Int).SetString("7237005577332262213973186563042994240857116359379907606001950938285454250989", 10)
	sig, _ := Decode(key.Sign(nil), 64)
	slices.Reverse(sig[32:])
	order.Add(order, new(big.Int).SetBytes(sig[32:])).FillBytes(sig[32:])
	if slices.Reverse(sig[32:]); bulk.Verify(nil, Encode(sig)) || bulk.Verify(nil, NewKey().Sign(nil)) {
		t.Error("a second encoding, or another key's signature, passes")
	}

	// Points of small order, encodings that are not canonical, and what is no point.
	identity := append([]byte{1}, make([]byte, 31)...)
	odd := [][]byte{identity, make([]byte, 32), append([]byte{2}, make([]byte, 31)...), slices.Concat([]byte{0xee}, bytes.Repeat([]byte{0xff}, 30), []byte{0x7f})}
	for _, point := range odd {
		weak := PublicKey(Encode(point))
		bulk := warmed(weak)
		for n := range 64 {
			message, signature := []byte{byte(n)}, Encode(slices.Concat(odd[n%len(odd)], make([]byte, 32)))
			if bulk.Verify(message, signature) != weak.Verify(message, signature) {
				t.Errorf("key %s, message %d", weak, n)
			}
		}
	}
}

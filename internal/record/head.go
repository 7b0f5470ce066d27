package record

import "strconv"

// A Head is an agent's signed statement of where its chain ends. A chain alone
// cannot show that its last records were removed; a head kept elsewhere can.
type Head struct {
	Agent     string `json:"agent_id"`
	Seq       int64  `json:"seq"` // 0 before the first record
	ChainHash string `json:"chain_hash"`
	Signature string `json:"signature"`
}

// SigningInput is "elydora-head/1|agent_id|seq|chain_hash". No record's begins that way.
func (h Head) SigningInput() []byte {
	return []byte("elydora-head/1|" + h.Agent + "|" + strconv.FormatInt(h.Seq, 10) + "|" + h.ChainHash)
}

// Verify reports whether key signed the head.
func (h Head) Verify(key PublicKey) bool { return key.Verify(h.SigningInput(), h.Signature) }

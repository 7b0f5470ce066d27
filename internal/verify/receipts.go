package verify

type receipts struct {
	record *Line // the last good one
}

func (c *Chain) reportReceipts() {}

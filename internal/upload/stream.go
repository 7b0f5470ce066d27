package upload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elydora/elydora-hook/internal/deliver"
	"github.com/elydora/elydora-hook/internal/elydora"
	"github.com/elydora/elydora-hook/internal/legacy"
	"github.com/elydora/elydora-hook/internal/receipt"
	"github.com/elydora/elydora-hook/internal/record"
	"github.com/elydora/elydora-hook/internal/remote"
)

const (
	// maxCorrections is how often one record is sent again at once, on another head or by a corrected clock.
	maxCorrections = 4
	// grace lets a submit finish when the sender stops, since its receipt is given only once.
	grace = time.Second
)

// A stream delivers one agent's records, one request at a time.
//
// Each envelope names the server's head as this stream knows it, and that works
// as a compare-and-swap: if an earlier try did land, the head has moved, the
// server refuses, and the record is read back instead of being stored twice.
// The head is taken from a refusal only after the record is known not to be there.
type stream struct {
	*link
	signer elydora.Signer
	keys   []receipt.Key
	head   string
}

// Send implements [deliver.Stream].
func (s *stream) Send(ctx context.Context, upTo int64, sent func(int64)) error {
	position, err := s.target.Position(s.agent)
	switch {
	case err != nil:
		return deliver.Lasting("%v", err)
	case position.Seq >= upTo && (position.Ledger != nil || s.agent.Fault != nil):
		_, _ = s.status(ctx) // nothing waits, so a failure holds nothing up
		return nil
	case s.agent.Fault != nil:
		return deliver.Lasting("its records cannot be signed for the server: %v; restore that file from a backup", s.agent.Fault)
	}
	if position, err = s.prepare(ctx); err != nil {
		return explain(s.target, err)
	}
	err = s.sendAll(ctx, position, upTo, sent)
	return explain(s.target, cmp.Or(position.Ledger.Close(), err))
}

// prepare returns a position that has a ledger.
func (s *stream) prepare(ctx context.Context) (position remote.Position, err error) {
	if err = s.learnOrg(ctx); err == nil {
		position, err = s.target.Position(s.agent)
	}
	switch {
	case err != nil:
	case position.Ledger == nil:
		if err = s.enrol(ctx, false); err == nil {
			position, err = s.target.Position(s.agent)
		}
	case position.Diverged:
		s.agent.Home.LogError(s.agent.Host, `the journal no longer matches the server's receipts, and is delivered again; run "elydora-hook verify"`)
		position.Last = nil
		position.Ledger, err = receipt.Begin(s.agent, s.target.BaseURL, s.target.Org)
	}
	if err != nil {
		return position, err
	} else if position.Ledger == nil {
		return position, deliver.Lasting("the agent's delivery folder was removed just now")
	}
	s.signer = elydora.Signer{Org: s.target.Org, KeyID: s.agent.KeyID, Key: s.agent.Key.Bulk()}
	if position.Last != nil {
		s.head = position.Last.ChainHash
	} else if s.head, err = legacy.ServerHead(s.agent.Path()); err != nil {
		s.head = record.Genesis // the server will say what it is
	}
	if s.keys, err = receipt.Keys(s.agent); err == nil && len(s.keys) == 0 {
		err = s.fetchKeys(ctx)
	}
	return position, err
}

func (s *stream) fetchKeys(ctx context.Context) error {
	published, err := s.client.Keys(ctx)
	if err == nil {
		s.keys, err = receipt.AddKeys(s.agent, published)
	}
	return err
}

func (s *stream) sendAll(ctx context.Context, position remote.Position, upTo int64, sent func(int64)) (doubt error) {
	requests, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	freeze, frozen := s.frozen()
	for r, err := range deliver.Records(s.agent, position.Seq, upTo) {
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		ack, err := s.sendOne(requests, r)
		if err == nil {
			err = position.Ledger.Append(ack)
		}
		if err == nil && frozen && ack.Receipt != nil { // a server takes nothing from an agent that it has stopped
			frozen, err = false, s.lift(freeze)
		}
		if err != nil {
			return err
		}
		s.head = ack.ChainHash
		sent(1)
		if ack.BadReceipt && doubt == nil {
			doubt = deliver.Lasting("the server's receipt for record %d does not verify with its published keys; tell its administrator", ack.Seq)
			s.agent.Home.LogError(s.agent.Host, doubt.Error())
		}
	}
	return doubt
}

func (s *stream) sendOne(ctx context.Context, r *record.Record) (receipt.Ack, error) {
	for corrections := 0; ; corrections++ {
		envelope, err := s.signer.Wrap(r, s.head, s.client.Now())
		if err != nil {
			return receipt.Ack{}, deliver.Lasting(`record %d cannot be sent: %v; run "elydora-hook verify"`, r.Seq(), err)
		}
		signed, err := s.client.Submit(ctx, envelope)
		if err == nil {
			return s.accept(ctx, r, envelope, signed)
		}
		refusal, ok := errors.AsType[*elydora.Error](err)
		if !ok {
			return receipt.Ack{}, err
		}
		switch refusal.Code {
		case elydora.AgentFrozen:
			return receipt.Ack{}, cmp.Or(s.impose(remote.Frozen), err)
		case elydora.KeyRevoked:
			return receipt.Ack{}, cmp.Or(s.impose(remote.KeyRevoked), err)
		case elydora.Internal: // also what a stored id gets on the current head, for ever
			if ack, readErr := s.readBack(ctx, r); readErr == nil {
				return ack, nil
			}
			return receipt.Ack{}, err
		case elydora.WrongHead:
			ack, readErr := s.readBack(ctx, r)
			if elydora.Refusal(readErr, elydora.NotFound) == nil {
				return ack, readErr
			}
			if head, ok := refusal.Head(); ok {
				s.head = head
			}
		case elydora.Expired: // the refusal's Date has corrected the client's clock
		default:
			return receipt.Ack{}, err
		}
		if corrections == maxCorrections {
			return receipt.Ack{}, err
		}
	}
}

func ackOf(r, envelope *record.Record) receipt.Ack {
	return receipt.Ack{Seq: r.Seq(), RecordID: r.ID, SentAt: envelope.IssuedAt, Prev: envelope.Prev, ChainHash: envelope.ChainHash}
}

// accept verifies a receipt. One that fails proves nothing, so the record must then be found on the server.
func (s *stream) accept(ctx context.Context, r, envelope *record.Record, signed *receipt.Receipt) (receipt.Ack, error) {
	ack := ackOf(r, envelope)
	ack.Receipt = signed
	if ack.Check(r, s.keys) == nil {
		return ack, nil
	}
	if err := s.fetchKeys(ctx); err != nil || ack.Check(r, s.keys) == nil { // the server may have a new key
		return ack, err
	}
	ack, err := s.readBack(ctx, r)
	if elydora.Refusal(err, elydora.NotFound) != nil {
		err = deliver.Lasting("the server gave a false receipt for record %d and does not hold it; tell its administrator", r.Seq())
	}
	ack.BadReceipt = true
	return ack, err
}

// readBack acknowledges a record that the server already holds.
func (s *stream) readBack(ctx context.Context, r *record.Record) (receipt.Ack, error) {
	stored, err := s.client.Operation(ctx, r.ID)
	switch {
	case err != nil:
		return receipt.Ack{}, err
	case stored.Agent != r.Agent:
		return receipt.Ack{}, deliver.Lasting("the server holds the id of record %d for another agent; tell its administrator", r.Seq())
	case !elydora.Carries(stored, r):
		// It can never be stored, and must not block the rest. The ack is of the server's version, for verify to compare.
		s.agent.Home.LogError(s.agent.Host, fmt.Sprintf(`the server holds another version of record %d; run "elydora-hook verify"`, r.Seq()))
	}
	return ackOf(r, stored), nil
}

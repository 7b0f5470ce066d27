package verify

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"

	"github.com/elydora/elydora-hook/internal/checkpoint"
	"github.com/elydora/elydora-hook/internal/durable"
	"github.com/elydora/elydora-hook/internal/journal"
	"github.com/elydora/elydora-hook/internal/record"
	"github.com/elydora/elydora-hook/internal/state"
	"github.com/elydora/elydora-hook/internal/ui"
)

// Options are what a check may be given beside the evidence.
type Options struct {
	Checkpoints []checkpoint.Checkpoint
	// Progress is told of each byte of journal that is read: [Size] in all.
	Progress *ui.Progress
}

// Home checks every chain in a state folder.
func Home(home *state.Home, options Options) (*Report, error) {
	agents, err := home.Agents()
	if err != nil {
		return nil, err
	}
	report := NewReport()
	for _, agent := range agents {
		check(agent, options).Finish(report)
	}
	report.Conclude(options.Checkpoints)
	return report, nil
}

// Agent checks one chain. Its report has one summary, and is OK if it has no findings.
func Agent(agent *state.Agent, options Options) *Report {
	report := NewReport()
	check(agent, options).Finish(report)
	report.OK = len(report.Findings) == 0
	return report
}

// Size is how many bytes the journals of a state folder hold.
func Size(home *state.Home) (size int64) {
	agents, _ := home.Agents()
	for _, agent := range agents {
		segments, _ := journal.Segments(agent)
		for _, segment := range segments {
			if info, err := os.Lstat(segment.Path); err == nil {
				size += info.Size()
			}
		}
	}
	return size
}

// check reads the journal again if a prune took files from under it.
func check(agent *state.Agent, options Options) *Chain {
	for {
		source := Open(agent)
		chain := source.Check(options, nil)
		now, _ := journal.Segments(agent)
		if source.fault != nil || !slices.ContainsFunc(source.segments, func(s journal.Segment) bool { return !slices.Contains(now, s) }) {
			return chain
		}
	}
}

// A Source is an agent's evidence as it stood at one moment, and whatever is appended while it is read.
type Source struct {
	Identity
	Head *record.Head // nil if it is gone or forged

	agent     *state.Agent
	headFault error
	segments  []journal.Segment
	fault     error
}

// Open reads the head before it lists the journal, so that no writer can make the journal look short.
func Open(agent *state.Agent) *Source {
	s := &Source{agent: agent, Identity: Identity{agent.ID, agent.Host, agent.KeyID, agent.PublicKey()}}
	head, err := agent.Head()
	if s.headFault = err; err == nil {
		s.Head = &head.Head
	}
	s.segments, s.fault = journal.Segments(agent)
	return s
}

type journalLine struct {
	Line
	payload Payload
	err     error // the file could not be read on from here
}

// Check runs the journal through a chain, which the caller must finish. visit, if not nil, sees each line too.
func (s *Source) Check(options Options, visit func(*Line)) *Chain {
	chain := NewChain(s.Identity, s.Head, options.Checkpoints, Place{File: s.agent.Path(state.JournalFolder)})
	if !s.checkFolder(chain) {
		return chain
	}
	for line := range InParallel(s.lines(options.Progress), s.inspect) {
		if line.err != nil {
			chain.Find(Remark{Kind: Unreadable, Place: line.Place, Message: "the journal cannot be read: " + line.err.Error()})
			continue
		}
		chain.Add(&line.Line)
		if line.Fault == nil && line.Action.WholeHash != "" {
			chain.AddPayload(&line.Line, line.payload)
		}
		if visit != nil {
			visit(&line.Line)
		}
	}
	if n := journal.Waiting(s.agent); n > 0 {
		chain.Note(Remark{Kind: Waiting, Message: ui.Count(n, "record") + " in the spool, not yet signed or checked; the next call chains what waits"})
	}
	return chain
}

// checkFolder reports what is wrong beside the journal, and whether the records can be checked at all.
func (s *Source) checkFolder(chain *Chain) bool {
	if _, err := os.Lstat(s.agent.Path()); errors.Is(err, fs.ErrNotExist) {
		chain.Find(Remark{Kind: DeletedJournal, Place: Place{File: s.agent.Path()}, Message: "deleted journal: the agent's whole folder is gone"})
		return false
	}
	head := Remark{Kind: BadHead, Place: Place{File: s.agent.Path(state.HeadFile)}}
	switch {
	case errors.Is(s.headFault, fs.ErrNotExist):
		head.Message = "the signed head is missing, so records may have been cut from the end"
	case errors.Is(s.headFault, state.ErrDamaged):
		head.Message = "the head is forged or damaged, so records may have been cut from the end"
	case s.headFault != nil:
		head.Kind, head.Message = Unreadable, "the head cannot be read: "+s.headFault.Error()
	}
	if s.headFault != nil {
		chain.Find(head)
	}
	switch {
	case s.fault != nil:
		chain.head = nil // what cannot be listed is not known to be deleted
		chain.Find(Remark{Kind: Unreadable, Message: "the journal cannot be read: " + s.fault.Error()})
		return false
	case s.Key.Fingerprint() == "":
		chain.Find(Remark{Kind: Unreadable, Message: fmt.Sprintf("no record can be checked, because there is no key: %v", s.agent.Fault)})
		return false
	case s.agent.Fault != nil:
		chain.Note(Remark{Kind: NoKey, Message: "checked with the public key in its head, because it can no longer sign: " + s.agent.Fault.Error()})
	}
	return true
}

func (s *Source) lines(progress *ui.Progress) iter.Seq2[journalLine, int] {
	return func(yield func(journalLine, int) bool) {
		for _, segment := range s.segments {
			at := Place{File: segment.Path}
			for line, err := range segment.Lines(0) {
				at.Line++
				progress.Add(line.End - line.Offset)
				if !yield(journalLine{Line: Line{Place: at, Bytes: bytes.Clone(line.Bytes), Unfinished: line.Unfinished}, err: err}, len(line.Bytes)) {
					return
				}
			}
		}
	}
}

func (s *Source) inspect(line *journalLine) {
	if line.Inspect(s.Key); line.Fault != nil || line.Action.WholeHash == "" {
		return
	}
	hash := sha256.New()
	line.payload.File, _ = journal.WholePath(s.agent, line.Action.WholeHash)
	line.payload.Bytes, line.payload.Err = s.CopyPayload(hash, line.Action.WholeHash)
	line.payload.Hash = record.Encode(hash.Sum(nil))
}

// CopyPayload writes the file that should hold the whole payload with the given hash.
func (s *Source) CopyPayload(to io.Writer, hash string) (int64, error) {
	path, ok := journal.WholePath(s.agent, hash)
	if !ok {
		return 0, fs.ErrNotExist
	}
	f, err := durable.Open(path, os.O_RDONLY)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return io.Copy(to, io.LimitReader(f, info.Size()))
}

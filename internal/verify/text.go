package verify

import (
	"fmt"
	"io"
	"strings"

	"github.com/elydora/elydora-hook/internal/ui"
)

// Print writes the report for a person, with the verdict last.
func (r *Report) Print(out io.Writer) {
	for _, agent := range r.Agents {
		verdict := "ok    "
		if !agent.OK {
			verdict = "FAILED"
		}
		fmt.Fprintf(out, "%s  %s  %s\n", verdict, ui.Line(agent.Agent), agent.counts())
		if agent.Fingerprint != "" {
			fmt.Fprintf(out, "        key fingerprint %s\n", agent.Fingerprint)
		}
	}
	printRemarks(out, "Notes", r.Notes, r.MoreNotes)
	if len(r.Unchecked) > 0 {
		fmt.Fprint(out, "\nNot checked:\n")
	}
	for _, text := range r.Unchecked {
		fmt.Fprintf(out, "  - %s\n", ui.Line(text))
	}
	if r.OK || r.Findings[0].Kind != NoRecords {
		printRemarks(out, "Findings", r.Findings, r.MoreFindings)
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, r.Verdict())
}

// Verdict is the outcome in one line.
func (r *Report) Verdict() string {
	switch {
	case r.OK:
		return fmt.Sprintf("Verified: %s of %s.", ui.Count(r.Records, "record"), ui.Count(len(r.Agents), "agent"))
	case r.Findings[0].Kind == NoRecords:
		return "NOT VERIFIED: there are no records."
	}
	return fmt.Sprintf("NOT VERIFIED: %s.", ui.Count(len(r.Findings)+r.MoreFindings, "finding"))
}

func (s Summary) counts() string {
	parts := []string{ui.Count(s.Records, "record")}
	if s.Payloads > 0 {
		parts = append(parts, ui.Count(s.Payloads, "whole payload"))
	}
	if s.Receipts > 0 {
		parts = append(parts, ui.Count(s.Receipts, "receipt"))
	}
	if s.LeftOut > 0 {
		parts = append(parts, ui.Number(s.LeftOut)+" left out")
	}
	if s.Checkpoint > 0 {
		parts = append(parts, fmt.Sprintf("matches the checkpoint at record %d", s.Checkpoint))
	}
	return strings.Join(parts, ", ")
}

func printRemarks(out io.Writer, title string, list []Remark, more int) {
	if len(list) > 0 {
		fmt.Fprintf(out, "\n%s:\n", title)
	}
	for _, r := range list {
		text := r.String()
		if r.Agent != "" {
			text = r.Agent + ": " + text
		}
		fmt.Fprintf(out, "  - %s\n", ui.Line(text))
		if r.Line > 0 {
			fmt.Fprintf(out, "    %s:%d\n", ui.Line(r.File), r.Line)
		} else if r.File != "" {
			fmt.Fprintf(out, "    %s\n", ui.Line(r.File))
		}
	}
	if more > 0 {
		fmt.Fprintf(out, "  - and %s more\n", ui.Number(more))
	}
}

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/elydora/elydora-hook/internal/checkpoint"
	"github.com/elydora/elydora-hook/internal/ui"
	"github.com/elydora/elydora-hook/internal/verify"
)

func verifyCommand(c *cli) *cobra.Command {
	var checkpointFiles []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that the record is whole",
		Long: `Checks every signature, link and whole payload of every agent, and says where a
record was edited, removed, doubled or reordered, or the end was cut off. It
changes nothing, and may run while agents are at work.

Whoever can read an agent's key can rewrite its history and sign it again. Only
a checkpoint that you kept elsewhere, or a server's receipts, can show that.

It exits 0 if there are records and no findings, and 1 otherwise.`,
		Example: `  elydora-hook verify
  elydora-hook verify --checkpoint ticket.txt
  git log | elydora-hook verify --checkpoint -`,
		Args: cobra.NoArgs,
		RunE: func(_ *cobra.Command, _ []string) error {
			var checkpoints []checkpoint.Checkpoint
			for _, path := range checkpointFiles {
				found, err := readCheckpoints(path)
				if err != nil {
					return err
				}
				checkpoints = append(checkpoints, found...)
			}
			report, err := c.verifyHome(checkpoints)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(c.stdout).Encode(report)
			} else {
				report.Print(c.stdout)
			}
			if err == nil && !report.OK {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&checkpointFiles, "checkpoint", nil, "compare with the checkpoints anywhere in `FILE` (- for stdin)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

func (c *cli) verifyHome(checkpoints []checkpoint.Checkpoint) (*verify.Report, error) {
	home, err := c.home()
	if err != nil {
		return nil, err
	}
	progress := ui.NewProgress(c.stderr, "Verifying", verify.Size(home))
	defer progress.Clear()
	return verify.Home(home, verify.Options{Checkpoints: checkpoints, Progress: progress})
}

func readCheckpoints(path string) (found []checkpoint.Checkpoint, err error) {
	f, name := os.Stdin, "stdin"
	if path != "-" {
		if f, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("cannot read the checkpoint: %w", err)
		}
		defer f.Close()
		name = path
	}
	text, err := io.ReadAll(io.LimitReader(f, checkpoint.MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	if found, err = checkpoint.Find(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return found, nil
}

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/elydora/elydora-hook/internal/export"
	"github.com/elydora/elydora-hook/internal/query"
	"github.com/elydora/elydora-hook/internal/ui"
)

type exportFlags struct {
	filterFlags
	format, output string
}

func exportCommand(c *cli) *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export --format FORMAT [-o FILE]",
		Short: "Write records for another program",
		Long: `Write records for another program. It takes the filters of "log".

  jsonl   the signed records, a line each, as the journal holds them`,
		Example: `  elydora-hook export --format jsonl --host codex > codex.jsonl`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.export(cmd, &flags) },
	}
	cmd.Flags().StringVar(&flags.format, "format", "jsonl", "the `FORMAT` to write")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write to `FILE`, which only you can read, instead of stdout")
	flags.register(cmd)
	return cmd
}

func (c *cli) export(cmd *cobra.Command, flags *exportFlags) error {
	var write func(io.Writer, *query.Query) error
	switch flags.format {
	case "jsonl":
		write = export.JSONL
	default:
		return fmt.Errorf("%q is not a format; give jsonl", flags.format)
	}
	q, err := c.openQuery(cmd, &flags.filterFlags)
	if err != nil {
		return err
	}
	defer q.Close()
	if flags.output != "" && flags.output != "-" {
		q.ShowProgress(c.stderr)
		return writeOutput(flags.output, func(out io.Writer) error { return write(out, q) })
	}
	out := c.stdoutBesideProgress(q)
	if ui.IsTerminal(c.stdout) {
		return write(escapingWriter{out}, q)
	}
	buffer := bufio.NewWriterSize(out, 64<<10)
	return cmp.Or(write(buffer, q), buffer.Flush())
}

// An escapingWriter keeps invisible characters in whole lines of JSON from acting on a terminal.
type escapingWriter struct{ out io.Writer }

func (w escapingWriter) Write(lines []byte) (int, error) {
	_, err := w.out.Write(ui.JSON(lines))
	return len(lines), err
}

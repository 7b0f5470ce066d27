package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/elydora/elydora-hook/platforms"
)

func agentsCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "agents",
		Short: "List the supported agents, and which are on this machine",
		Long: `Lists each supported host with the id that other commands take, the version that
it was checked against, and whether that check was a run of the real program.`,
		Example: "  elydora-hook agents",
		Args:    onlyFlags,
		RunE: func(*cobra.Command, []string) error {
			s, err := c.setup()
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "HOST\tNAME\tVERSION\tCHECKED\tHERE")
			for _, host := range platforms.All() {
				checked, here := "not run: from docs", "-"
				if host.Ran {
					checked = "on the real program"
				}
				if s.Installed(host) {
					here = "installed"
				} else if s.Machine.Has(host) {
					here = "found"
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", host.ID, host.Name, host.Version, checked, here)
			}
			return table.Flush()
		},
	}
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/elydora/elydora-hook/internal/deliver"
)

func senderCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:    deliver.Command,
		Short:  "Deliver records in the background (hooks start this)",
		Hidden: true,
		Args:   onlyFlags,
		RunE: func(*cobra.Command, []string) error {
			home, err := c.home()
			if err != nil {
				return err
			}
			ctx, stop := interruptible()
			defer stop()
			return c.sender(home).Run(ctx)
		},
	}
}

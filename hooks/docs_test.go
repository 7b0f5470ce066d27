package hooks_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/platforms"
)

func TestTheDocsHaveTheTableOfSupported(t *testing.T) {
	table := "| Host | Before a tool | After a tool | Prompt | Stop | Session start | Session end |\n|---|---|---|---|---|---|---|\n"
	entries := hooks.Supported()
	for _, host := range platforms.All() {
		table += "| `" + host.ID + "` |"
		for _, phase := range []hooks.Phase{platforms.PreTool, platforms.PostTool, platforms.Prompt, platforms.Stop, platforms.SessionStart, platforms.SessionEnd} {
			if at := slices.IndexFunc(entries, func(e hooks.SupportEntry) bool { return e.Platform == host.ID && e.Phase == phase }); at >= 0 {
				table += " " + cell(entries[at])
			}
			table += " |"
		}
		table += "\n"
	}
	page, err := os.ReadFile("../docs/library.md")
	if err != nil || !strings.Contains(string(page), "\n"+table+"\n") {
		t.Errorf("docs/library.md should have this table (%v):\n%s", err, table)
	}
}

func cell(e hooks.SupportEntry) string {
	var answers []string
	names := []string{"deny", "ask", "rewrite", "context", "end", "approve"}
	for i, support := range []hooks.Support{e.Deny, e.Ask, e.Rewrite, e.AddContext, e.EndTurn, e.ApproveForUser} {
		switch support {
		case hooks.Seen:
			answers = append(answers, names[i])
		case hooks.Documented:
			answers = append(answers, "*"+names[i]+"*")
		}
	}
	if answers == nil {
		return "–"
	}
	return strings.Join(answers, ", ")
}

package state

import (
	"os"
	"os/user"
	"strconv"
)

// Person names who is running a command, as user@machine, for the record of a change of state.
func Person() string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	if machine, err := os.Hostname(); err == nil {
		return name + "@" + machine
	}
	return name
}

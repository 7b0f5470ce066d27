package protect

// hostFiles are the hosts' config files. The host table names none yet.
type hostFiles struct{ entries []string }

func (c *checker) hostFiles() *hostFiles {
	if c.hosts == nil {
		c.hosts = &hostFiles{}
	}
	return c.hosts
}

func (c *checker) hostConfig(string, change) string { return "" }

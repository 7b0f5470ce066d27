// Package hooks lets one Go program serve as a hook in every supported coding agent.
package hooks

package plan

import "io/fs"

const hasModes = false

// keepOwner has nothing to do: a new file inherits its folder's access list.
func keepOwner(string, fs.FileInfo) {}

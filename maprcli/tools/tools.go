// Package tools has moved under internal. This goes once its importers have followed.
package tools

import "github.com/rivulet-streams/rivulet/internal/maprcli/tools"

// Env is what a program needs from the process that runs it.
type Env = tools.Env

// Maprcli is the maprcli program.
var Maprcli = tools.Maprcli

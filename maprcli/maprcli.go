// Package maprcli has moved under internal. This goes once its importers have followed.
package maprcli

import "github.com/rivulet-streams/rivulet/internal/maprcli"

// Backend does what the commands ask.
type Backend = maprcli.Backend

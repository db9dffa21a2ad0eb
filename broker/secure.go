package broker

import "github.com/rivulet-streams/rivulet/client"

// statusFor returns the status that is shown, with no login, to a caller at an address.
func (b *Broker) statusFor(string) client.Status { return b.status }

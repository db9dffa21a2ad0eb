package kafka

func saslAPIs() []*api { return nil }

// login is how far a connection has got with authentication.
type login struct{}

// admit says whether the connection may make this call yet. An error ends the connection.
func (c *call) admit() error { return nil }

// takeToken handles a frame that is a bare SASL token and not a request, and
// reports whether it was one. An error ends the connection.
func (c *conn) takeToken([]byte) (taken bool, err error) { return false, nil }

package client

// Status says where a running broker listens. A listener that is off has an
// empty address.
type Status struct {
	// Instance identifies one run of a broker.
	Instance string `json:"instance"`
	// Kafka is a "host:port" address.
	Kafka string `json:"kafka"`
	// HTTP, HTTPS and RESTProxy are URLs.
	HTTP      string `json:"http"`
	HTTPS     string `json:"https"`
	RESTProxy string `json:"rest_proxy"`
}

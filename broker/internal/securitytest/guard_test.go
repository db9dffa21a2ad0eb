package securitytest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

// Other sites appear here only in headers. Every request goes to the test's own broker.
func TestBrowserGuards(t *testing.T) {
	b, ctx := serve(t, broker.Config{HTTPS: freePort, RESTProxy: freePort, AllowHosts: []string{"Broker.Test"}}), within(t)
	admin, streams := adminOf(t, b.ClientConfig()), 0
	for _, base := range []string{b.Status().HTTP, b.Status().HTTPS, b.Status().RESTProxy} {
		config := client.Config{URL: base, TLS: b.TLSConfig()}
		for _, test := range []struct {
			headers []string
			refused bool
		}{
			{nil, false},
			{[]string{"User-Agent", "Mozilla/5.0 PowerShell/7"}, false},
			{[]string{"User-Agent", "Mozilla/5.0", "Accept-Language", "en", "Referer", base + "/"}, false},
			{[]string{"Sec-Fetch-Site", "none"}, false},
			{[]string{"Sec-Fetch-Site", "same-origin", "Origin", base, "Referer", base + "/streams"}, false},
			{[]string{"Host", "LOCALHOST.:80"}, false},
			{[]string{"Host", "[::1]"}, false},
			{[]string{"Host", "broker.test:8480", "Origin", "http://broker.test:8480"}, false},

			{[]string{"Sec-Fetch-Site", "cross-site"}, true},
			{[]string{"Sec-Fetch-Site", "same-site"}, true},
			{[]string{"User-Agent", "Mozilla/5.0", "Accept-Language", "en"}, true},
			{[]string{"Origin", "http://other.test"}, true},
			{[]string{"Origin", "http://127.0.0.1:1"}, true},
			{[]string{"Origin", "null"}, true},
			{[]string{"Referer", "http://other.test/" + base}, true},
			{[]string{"Referer", base + "@other.test/"}, true},
			{[]string{"Host", "other.test", "Origin", "http://other.test", "Sec-Fetch-Site", "same-origin"}, true},
			{[]string{"Host", "localhost.other.test"}, true},
			{[]string{"Host", "127.0.0.1.other.test"}, true},
			{[]string{"Host", "sub.broker.test"}, true},
		} {
			for _, method := range []string{"GET", "POST"} {
				streams++
				path := fmt.Sprint("/s", streams)
				got := call(ctx, config, method, "/rest/stream/create?path="+path, "", test.headers...)
				_, err := admin.StreamInfo(ctx, path)
				created := !errors.Is(err, stream.ErrStreamNotFound)
				if (got.status == http.StatusForbidden) != test.refused || created != (!test.refused && base != b.Status().RESTProxy) {
					t.Errorf("%s %s with %q: status %d, created %t", method, base, test.headers, got.status, created)
				}
				if got.header.Get("X-Frame-Options") != "DENY" || got.header.Get("Access-Control-Allow-Origin") != "" {
					t.Errorf("%s %s with %q is open to other pages: %v", method, base, test.headers, got.header)
				}
			}
		}
	}
	for _, path := range []string{"/status", "/login?username=alice"} {
		if got := call(ctx, b.as("", ""), "POST", path, "", "Sec-Fetch-Site", "cross-site"); got.status != http.StatusForbidden {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestListenersKeepToLoopback(t *testing.T) {
	const everywhere = "0.0.0.0:0"
	for _, config := range []broker.Config{
		{Kafka: []broker.Listener{{Addr: freePort}, {Addr: everywhere}}},
		{Kafka: []broker.Listener{{Addr: everywhere, TLS: true}}},
		{HTTP: everywhere}, {HTTPS: "[::]:0"}, {RESTProxy: everywhere},
	} {
		b, err := broker.Start(config)
		if err == nil {
			b.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "--users") {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

package declare_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

const user, password = "ann", "only-for-this-test"

// securedListener is a Kafka listener that needs TLS and SASL.
type securedListener struct {
	addr        string
	certificate []byte
}

func newSecuredListener(t *testing.T) (securedListener, servers.KafkaOptions) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "kafka"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	l := securedListener{servers.FreeAddrs(t, 1)[0], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})}

	const prefix = "listener.name.sasl_ssl."
	return l, servers.KafkaOptions{Listeners: []string{"SASL_SSL://" + l.addr}, Settings: map[string]string{
		"listener.security.protocol.map":          "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
		"ssl.keystore.type":                       "PEM",
		"ssl.keystore.location":                   file(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))+string(l.certificate)),
		"sasl.enabled.mechanisms":                 "PLAIN,SCRAM-SHA-512",
		prefix + "plain.sasl.jaas.config":         "org.apache.kafka.common.security.plain.PlainLoginModule required user_" + user + `="` + password + `";`,
		prefix + "scram-sha-512.sasl.jaas.config": "org.apache.kafka.common.security.scram.ScramLoginModule required;",
	}}
}

func (e env) testSecured(t *testing.T) {
	altered, err := kadm.NewClient(connect(t, e.kafka)).AlterUserSCRAMs(t.Context(), nil,
		[]kadm.UpsertSCRAM{{User: user, Mechanism: kadm.ScramSha512, Iterations: 4096, Password: password}})
	check(t, err)
	check(t, altered.Error())

	apply := []string{"apply", file(t, "asyncapi: 2.6.0\nchannels: {secret: {}}"), "--bootstrap", e.secured.addr, "--sasl-user", user}
	trusting := append(slices.Clip(apply), "--tls-ca", file(t, string(e.secured.certificate)))
	t.Setenv("KAFKA_PASSWORD", "wrong")
	e.fails(t, "SASL_AUTHENTICATION_FAILED", trusting...)
	t.Setenv("KAFKA_PASSWORD", password)
	e.fails(t, "certificate", append(apply, "--tls")...)
	e.says(t, "1 created", trusting...)
	e.says(t, "1 unchanged", append(trusting, "--sasl-mechanism", "SCRAM-SHA-512")...)
}

package redistest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"time"
)

const (
	caFile   = "ca.pem"
	certFile = "server.pem"
	keyFile  = "server-key.pem"
)

// writeCertificates makes a CA and one certificate under it, valid for 127.0.0.1 alone.
func (d *Deployment) writeCertificates() error {
	caKey, caErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(caErr, keyErr); err != nil {
		return err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Souk test CA"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	server := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Souk test server"}, NotBefore: from, NotAfter: until,
		IPAddresses: []net.IP{net.ParseIP(host)},
	}
	write := func(name, blockType string) func([]byte, error) error {
		return func(der []byte, err error) error {
			if err != nil {
				return err
			}
			return os.WriteFile(d.path(name), pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der}), 0o600)
		}
	}
	d.CAFile = d.path(caFile)
	return errors.Join(
		write(caFile, "CERTIFICATE")(x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)),
		write(certFile, "CERTIFICATE")(x509.CreateCertificate(rand.Reader, server, ca, key.Public(), caKey)),
		write(keyFile, "PRIVATE KEY")(x509.MarshalPKCS8PrivateKey(key)),
	)
}

package users

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"strconv"
	"strings"
	"time"

	"github.com/rivulet-streams/rivulet/stream"
)

// TokenLife is how long a token is good for.
const TokenLife = 12 * time.Hour

// Token returns a stand-in for a name and password, fit for a cookie. It ends
// early if the password changes, the user is removed or the broker stops.
func (l *Logins) Token(name, password string) (string, error) {
	// Taken first, so that a password that changes meanwhile voids the token.
	a, err := l.account(name)
	if err != nil {
		return "", err
	}
	if _, err := l.Check(name, password); err != nil {
		return "", err
	}
	return l.token(a.User, time.Now().Add(TokenLife).Unix()), nil
}

// CheckToken returns the caller whom a token stands for.
func (l *Logins) CheckToken(token string) (*Login, error) {
	encodedName, rest, _ := strings.Cut(token, ".")
	expiryText, _, _ := strings.Cut(rest, ".")
	// Whatever does not parse fails the comparison.
	name, _ := base64.RawURLEncoding.DecodeString(encodedName)
	expiry, _ := strconv.ParseInt(expiryText, 10, 64)
	a, err := l.account(string(name))
	if err != nil {
		return nil, err
	}
	if !hmac.Equal([]byte(token), []byte(l.token(a.User, expiry))) || time.Now().Unix() >= expiry {
		return nil, stream.Errorf(stream.ErrDenied, "Authentication failed: the login has ended; log in again")
	}
	return l.admit(a.User), nil
}

func (l *Logins) token(user User, expiry int64) string {
	claim := base64.RawURLEncoding.EncodeToString([]byte(user.User)) + "." + strconv.FormatInt(expiry, 10)
	return claim + "." + base64.RawURLEncoding.EncodeToString(sign(sha256.New, []byte(l.signingKey), "token:"+claim+":"+user.Hash.encode()))
}

func sign(newHash func() hash.Hash, key []byte, message string) []byte {
	mac := hmac.New(newHash, key)
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

package embedded

import "testing"

func TestQuirksOfMiniredisAreMended(t *testing.T) {
	f := newFixture(t)
	f.expect("ZADD z 0 * 0 + 0 , 0 - 0 .", "5")
	f.expect("ZRANGEBYLEX z [+ (-", "[+ ,]")
	f.expect("ZREVRANGEBYLEX z [- (+", "[- ,]")
	f.expect("ZPOPMIN z 0", "[]")
	f.expect("ZSCAN z 0 COUNT 1 MATCH ,", "[0 [, 0]]")
	f.expect("SADD s a b c", "3")
	f.expect("SSCAN s 0 COUNT 1", "[0 [a b c]]")
	f.expect("PEXPIRE z 9300000000000", "ERR the embedded store takes expiry times of up to 292 years")
	f.expect("HSET h f 9223372036854775807", "1")
	f.expect("HINCRBY h f 1", "ERR increment or decrement would overflow")
	f.expect("HINCRBY h f 0", "9223372036854775807")
	f.expect("SETBIT bits 4294967296 1", "ERR bit offset is not an integer or out of range")
	f.expect("SETRANGE bits 536870912 x", "ERR string exceeds maximum allowed size")
	f.expect("KEYS *", "[h s z]")
	f.expect("ZCARD z", "5")
}

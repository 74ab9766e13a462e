package embedded

import (
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A result is a command's answer. It may share memory with the data, so it is converted before the next command.
type result interface {
	// appendTo spells it for a client, in RESP2.
	appendTo(data []byte) []byte
	// toLua converts it for a script.
	toLua(l *lua.LState) lua.LValue
}

type (
	null    struct{}
	integer int64
	text    string
	status  string
	failure string
	texts   []string
	array   []result
)

const done status = "OK"

func boolean(yes bool) integer {
	if yes {
		return 1
	}
	return 0
}

func (null) appendTo(data []byte) []byte      { return appendNumber(data, '$', -1) }
func (n integer) appendTo(data []byte) []byte { return appendNumber(data, ':', int64(n)) }
func (s status) appendTo(data []byte) []byte  { return appendLine(data, '+', string(s)) }
func (f failure) appendTo(data []byte) []byte { return appendLine(data, '-', string(f)) }

func (t text) appendTo(data []byte) []byte {
	data = appendNumber(slices.Grow(data, len(t)+framingBytes), '$', int64(len(t)))
	return append(append(data, t...), crlf...)
}

func (t texts) appendTo(data []byte) []byte {
	size := framingBytes
	for _, item := range t {
		size += len(item) + framingBytes
	}
	data = appendNumber(slices.Grow(data, size), '*', int64(len(t)))
	for _, item := range t {
		data = text(item).appendTo(data)
	}
	return data
}

func (a array) appendTo(data []byte) []byte {
	data = appendNumber(data, '*', int64(len(a)))
	for _, item := range a {
		data = item.appendTo(data)
	}
	return data
}

// framingBytes is room for what RESP puts around a text.
const framingBytes = 12

func appendNumber(data []byte, mark byte, n int64) []byte {
	return append(strconv.AppendInt(append(data, mark), n, 10), crlf...)
}

var onOneLine = strings.NewReplacer("\r", " ", "\n", " ")

func appendLine(data []byte, mark byte, line string) []byte {
	return append(append(append(data, mark), onOneLine.Replace(line)...), crlf...)
}

func (null) toLua(*lua.LState) lua.LValue        { return lua.LFalse }
func (n integer) toLua(*lua.LState) lua.LValue   { return lua.LNumber(n) }
func (t text) toLua(*lua.LState) lua.LValue      { return lua.LString(t) }
func (s status) toLua(l *lua.LState) lua.LValue  { return tableOf(l, "ok", lua.LString(s)) }
func (f failure) toLua(l *lua.LState) lua.LValue { return tableOf(l, "err", lua.LString(f)) }

func (t texts) toLua(l *lua.LState) lua.LValue {
	table := l.CreateTable(len(t), 0)
	for _, item := range t {
		table.Append(lua.LString(item))
	}
	return table
}

func (a array) toLua(l *lua.LState) lua.LValue {
	table := l.CreateTable(len(a), 0)
	for _, item := range a {
		table.Append(item.toLua(l))
	}
	return table
}

func tableOf(l *lua.LState, field string, v lua.LValue) *lua.LTable {
	table := l.CreateTable(0, 1)
	table.RawSetString(field, v)
	return table
}

// fromLua converts what a script returns, by the rules of Redis.
func fromLua(v lua.LValue) result {
	switch v := v.(type) {
	case lua.LString:
		return text(v)
	case lua.LNumber:
		return integer(v)
	case lua.LBool:
		if v {
			return integer(1)
		}
	case *lua.LTable:
		if message, ok := v.RawGetString("err").(lua.LString); ok {
			return failure(message)
		}
		if message, ok := v.RawGetString("ok").(lua.LString); ok {
			return status(message)
		}
		items := make(array, 0, v.Len())
		for i := 1; v.RawGetInt(i) != lua.LNil; i++ {
			items = append(items, fromLua(v.RawGetInt(i)))
		}
		return items
	}
	return null{}
}

package embedded

import (
	"crypto/sha1" //nolint:gosec // Redis names scripts by it
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// scripts compiles each script once and runs them all in one interpreter.
type scripts struct {
	command  func(name string, args []string) result // is what redis.call does
	compiled map[string]*lua.FunctionProto           // by SHA-1

	state   *lua.LState
	globals *lua.LTable // which scripts see through state.Env, and cannot change
	args    []string    // of redis.call, kept for its capacity
}

func newScripts(command func(name string, args []string) result) *scripts {
	s := &scripts{command: command, compiled: map[string]*lua.FunctionProto{}}
	s.start()
	return s
}

// start makes an interpreter in which a script can reach nothing that it could change for the next one.
func (s *scripts) start() {
	l := lua.NewState(lua.Options{SkipOpenLibs: true})
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenString, lua.OpenTable, lua.OpenMath} {
		l.Push(l.NewFunction(open))
		l.Call(0, 0)
	}
	l.SetGlobal("redis", l.SetFuncs(l.NewTable(), map[string]lua.LGFunction{"call": s.call, "sha1hex": luaSHA1}))
	l.SetGlobal("tonumber", l.NewFunction(luaToNumber))
	// The string library is its own metatable, which would hand it out unprotected.
	l.SetField(l.GetGlobal("string"), "__index", lua.LNil)
	l.SetMetatable(lua.LString(""), tableOf(l, "__index", l.GetGlobal("string")))

	s.state, s.globals = l, l.NewTable()
	for name := range strings.FieldsSeq("assert error ipairs next pairs select tonumber tostring type unpack") {
		s.globals.RawSetString(name, l.GetGlobal(name))
	}
	for name := range strings.FieldsSeq("math redis string table") {
		library := l.NewUserData()
		library.Metatable = readOnly(l, l.GetGlobal(name))
		s.globals.RawSetString(name, library)
	}
	s.globals.Metatable = tableOf(l, "__index", refusal(l, "Script attempted to access nonexistent global variable '%s'"))
	l.Env = l.NewTable()
	l.Env.Metatable = readOnly(l, s.globals)
}

// readOnly returns a metatable that shows the fields of table and refuses assignments.
func readOnly(l *lua.LState, table lua.LValue) *lua.LTable {
	meta := tableOf(l, "__index", table)
	meta.RawSetString("__newindex", refusal(l, "Attempt to modify '%s' in a readonly table"))
	return meta
}

func refusal(l *lua.LState, format string) *lua.LFunction {
	return l.NewFunction(func(l *lua.LState) int {
		l.RaiseError(format, l.Get(2))
		return 0
	})
}

// eval answers EVAL, or EVALSHA, whose first argument is a script's SHA-1 instead of its source.
func (s *scripts) eval(name string, args []string) result {
	if len(args) < 2 {
		return wrongArguments(name)
	}
	sha := args[0]
	if name == "EVAL" {
		if sha = sha1Hex(args[0]); s.compiled[sha] == nil {
			function, err := s.state.Load(strings.NewReader(args[0]), "user_script")
			if err != nil {
				return failure("ERR Error compiling script: " + err.Error())
			}
			s.compiled[sha] = function.Proto
		}
	}
	switch keys, err := strconv.Atoi(args[1]); {
	case s.compiled[sha] == nil:
		return failure("NOSCRIPT No matching script. Please use EVAL.")
	case err != nil || keys < 0 || keys > len(args)-2:
		return failure("ERR the number of keys is not between 0 and the number of arguments")
	default:
		return s.run(s.compiled[sha], args[2:2+keys], args[2+keys:])
	}
}

func (s *scripts) run(script *lua.FunctionProto, keys, args texts) result {
	l := s.state
	s.globals.RawSetString("KEYS", keys.toLua(l))
	s.globals.RawSetString("ARGV", args.toLua(l))
	l.Push(l.NewFunctionFromProto(script))
	err := l.PCall(0, 1, nil)
	if err == nil {
		defer l.Pop(1)
		return fromLua(l.Get(-1))
	}
	s.start() // rather than trust what a failed script has left on the stack
	if raised, ok := errors.AsType[*lua.ApiError](err); ok {
		if refused, ok := fromLua(raised.Object).(failure); ok {
			return refused
		}
	}
	return failure("ERR " + err.Error())
}

func (s *scripts) call(l *lua.LState) int {
	s.args = s.args[:0]
	for i := 2; i <= l.GetTop(); i++ {
		if number, ok := l.Get(i).(lua.LNumber); ok {
			s.args = append(s.args, formatScore(float64(number)))
		} else {
			s.args = append(s.args, l.CheckString(i))
		}
	}
	answer := s.command(strings.ToUpper(l.CheckString(1)), s.args)
	if _, refused := answer.(failure); refused {
		l.Error(answer.toLua(l), 0)
	}
	l.Push(answer.toLua(l))
	return 1
}

// luaToNumber stands in for the library's tonumber, which cannot read 1e+8 or inf.
func luaToNumber(l *lua.LState) int {
	if l.GetTop() > 1 {
		l.ArgError(2, "the embedded store does not support a base")
	}
	number := lua.LNil
	switch v := l.CheckAny(1).(type) {
	case lua.LNumber:
		number = v
	case lua.LString:
		if parsed, ok := parseScore(strings.TrimSpace(string(v))); ok {
			number = lua.LNumber(parsed)
		}
	}
	l.Push(number)
	return 1
}

func luaSHA1(l *lua.LState) int {
	l.Push(lua.LString(sha1Hex(l.CheckString(1))))
	return 1
}

func sha1Hex(source string) string {
	sum := sha1.Sum([]byte(source)) //nolint:gosec // see the import
	return hex.EncodeToString(sum[:])
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/souk-gateway/souk/internal/auth"
)

const defaultTokenLifetime = 24 * time.Hour

func tokenCommand() *cli.Command {
	return &cli.Command{
		Name: "token", Usage: "print a bearer token for a user or a service", Action: printToken,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "user", Usage: "the user's `ID`"},
			&cli.StringFlag{Name: "service", Usage: "the service's `NAME`"},
			&cli.DurationFlag{Name: "expires-in", Value: defaultTokenLifetime, Usage: "how long the token lasts"},
		}, keyFlags()...),
	}
}

func printToken(ctx context.Context, command *cli.Command) error {
	if err := noArguments(ctx, command); err != nil {
		return err
	}
	if command.IsSet("user") == command.IsSet("service") {
		return errors.New("give either --user ID or --service NAME")
	}
	if command.Duration("expires-in") <= 0 {
		return errors.New("--expires-in must be positive")
	}
	kind, id := auth.User, command.String("user")
	if command.IsSet("service") {
		kind, id = auth.Service, command.String("service")
	}
	key, err := signingKey(command)
	if err != nil {
		return err
	}
	token, err := sign(command, key, kind, id, command.Duration("expires-in"))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(command.Root().Writer, token)
	return err
}

func sign(command *cli.Command, key []byte, kind auth.Kind, id string, lifetime time.Duration) (string, error) {
	now := time.Now()
	return realm(command).Sign(key, auth.Caller{Kind: kind, ID: id, IssuedAt: now, ExpiresAt: now.Add(lifetime)})
}

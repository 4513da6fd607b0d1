package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli/view"
)

// DefaultProfile is what people call the profile whose name is empty.
const DefaultProfile = "default"

// AddProfileFlag adds --profile.
func AddProfileFlag(command *cobra.Command, name *string, usage string) {
	command.Flags().StringVar(name, "profile", "", usage)
	_ = command.RegisterFlagCompletionFunc("profile", CompleteProfile)
}

// AddThreadFlag adds --thread to a command whose argument names a session.
func AddThreadFlag(command *cobra.Command, prefix *string) {
	command.Flags().StringVar(prefix, "thread", "", "the timeline of the subagent with this `id` instead")
	_ = command.RegisterFlagCompletionFunc("thread", completeThread)
}

// AddYesFlag adds --yes to a command that uses [Console.Confirm].
func AddYesFlag(command *cobra.Command) {
	command.Flags().BoolP("yes", "y", false, "do not ask on a terminal")
}

// WithEncodingFlag adds --encoding to a command that uses [Console.ReadText] or [Console.Words].
func WithEncodingFlag(command *cobra.Command) *cobra.Command {
	AddEncodingFlag(command, "the text is in the encoding with this `name`, not UTF-8; with standard input, only that is")
	return command
}

// AddEncodingFlag adds the flag that sets [Console.Encoding].
func AddEncodingFlag(command *cobra.Command, usage string) {
	command.Flags().String("encoding", "", usage)
	common := []string{"latin1", "macintosh", "windows-1250", "windows-1251", "shift_jis", "euc-jp", "euc-kr", "gbk", "big5", "utf-16le", "utf-16be"}
	_ = command.RegisterFlagCompletionFunc("encoding", cobra.FixedCompletions(common, cobra.ShellCompDirectiveNoFileComp))
}

// OnlyIf returns the value of an optional field, or nil if it is not wanted.
func OnlyIf[T any](wanted bool, value *T) *T {
	if !wanted {
		return nil
	}
	return value
}

// IfGiven returns the value of an optional field, or nil if it is zero.
func IfGiven[T comparable](value T) *T {
	var zero T
	return OnlyIf(value != zero, &value)
}

// An EnumFlag takes the short names of a proto enum's values.
type EnumFlag[E view.Enum] struct{ Value *E }

// AddEnumFlag adds an [EnumFlag], with its choices in its usage and its completion.
func AddEnumFlag[E view.Enum](command *cobra.Command, value *E, name, usage string) {
	flag := EnumFlag[E]{value}
	command.Flags().Var(flag, name, usage+": "+strings.Join(flag.Names(), ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(flag.Names(), cobra.ShellCompDirectiveNoFileComp))
}

func (EnumFlag[E]) choices() map[string]E {
	choices := map[string]E{}
	values := E(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		choice := E(values.Get(i).Number())
		choices[view.Name(choice)] = choice
	}
	return choices
}

// Names returns the choices, sorted.
func (f EnumFlag[E]) Names() []string { return slices.Sorted(maps.Keys(f.choices())) }

// Set chooses a value by its name.
func (f EnumFlag[E]) Set(name string) error {
	choice, ok := f.choices()[name]
	if !ok {
		return fmt.Errorf("choose one of %s", strings.Join(f.Names(), ", "))
	}
	*f.Value = choice
	return nil
}

func (f EnumFlag[E]) String() string { return view.Name(*f.Value) }

// Type is the word for the value in help.
func (EnumFlag[E]) Type() string { return "name" }

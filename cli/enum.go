package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli/view"
)

// An enumFlag takes the short names of a proto enum's values.
type enumFlag[E view.Enum] struct{ value *E }

func addEnumFlag[E view.Enum](command *cobra.Command, value *E, name, usage string) {
	flag := enumFlag[E]{value}
	command.Flags().Var(flag, name, usage+": "+strings.Join(flag.names(), ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(flag.names(), cobra.ShellCompDirectiveNoFileComp))
}

func (f enumFlag[E]) choices() map[string]E {
	choices, values := map[string]E{}, (*f.value).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		choice := E(values.Get(i).Number())
		choices[view.Name(choice)] = choice
	}
	return choices
}

func (f enumFlag[E]) names() []string { return slices.Sorted(maps.Keys(f.choices())) }

func (f enumFlag[E]) Set(name string) error {
	choice, ok := f.choices()[name]
	if !ok {
		return fmt.Errorf("choose one of %s", strings.Join(f.names(), ", "))
	}
	*f.value = choice
	return nil
}

func (f enumFlag[E]) String() string { return view.Name(*f.value) }

func (enumFlag[E]) Type() string { return "name" }

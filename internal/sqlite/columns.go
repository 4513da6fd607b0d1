package sqlite

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// A Column stores a Go value that SQLite has no type for. It serves as an
// argument and as a destination of Scan.
type Column struct {
	value func() (driver.Value, error)
	scan  func(stored any) error
}

// Value implements driver.Valuer.
func (c Column) Value() (driver.Value, error) { return c.value() }

// Scan implements sql.Scanner. NULL leaves the destination as it is.
func (c Column) Scan(stored any) error {
	if stored == nil {
		return nil
	}
	return c.scan(stored)
}

func column[S any](value func() (driver.Value, error), scan func(S) error) Column {
	return Column{value, func(stored any) error {
		typed, ok := stored.(S)
		if !ok {
			return fmt.Errorf("column holds %T, want %T", stored, typed)
		}
		return scan(typed)
	}}
}

// Proto stores a message as a BLOB, and nil as NULL.
func Proto[M proto.Message](message *M) Column {
	return column(func() (driver.Value, error) {
		if !(*message).ProtoReflect().IsValid() {
			return nil, nil
		}
		return proto.MarshalOptions{}.MarshalAppend([]byte{}, *message)
	}, func(stored []byte) error {
		*message = (*message).ProtoReflect().New().Interface().(M)
		return proto.Unmarshal(stored, *message)
	})
}

// List stores a slice as a JSON array in TEXT.
func List[T any](list *[]T) Column {
	return column(func() (driver.Value, error) {
		encoded, err := json.Marshal(append([]T{}, *list...))
		return string(encoded), err
	}, func(stored string) error { return json.Unmarshal([]byte(stored), list) })
}

// Time stores a moment as an INTEGER of Unix microseconds, and nil as NULL.
func Time(moment **timestamppb.Timestamp) Column {
	return column(func() (driver.Value, error) {
		if *moment == nil {
			return nil, nil
		}
		return (*moment).AsTime().UnixMicro(), nil
	}, func(stored int64) error {
		*moment = timestamppb.New(time.UnixMicro(stored))
		return nil
	})
}

// Now is the present, as Time stores it.
func Now() int64 { return time.Now().UnixMicro() }

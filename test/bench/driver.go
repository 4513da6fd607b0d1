package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// A driver is the least that a client of an agent can be.
type driver struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
}

func drive(command *exec.Cmd) (*driver, error) {
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	return &driver{command, input, bufio.NewReaderSize(output, 64<<10)}, command.Start()
}

// exchange sends a line and returns the first that contains a marker.
func (d *driver) exchange(line, marker string) ([]byte, error) {
	if err := d.send(line); err != nil {
		return nil, err
	}
	return d.await(marker)
}

func (d *driver) send(line string) error {
	_, err := fmt.Fprintln(d.input, line)
	return err
}

func (d *driver) await(marker string) (line []byte, err error) {
	for err == nil && !bytes.Contains(line, []byte(marker)) {
		line, err = d.output.ReadBytes('\n')
	}
	return line, err
}

func (d *driver) close() {
	_ = d.input.Close()
	_ = d.command.Wait()
}

// Command crowd runs a stand-in for each join string on its input, until that ends. Each of their turns asks once.
package main

import (
	"bufio"
	"context"
	"flag"
	"log"
	"os"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/worker/standin"
)

func main() {
	slots := flag.Int("slots", 1, "of each worker")
	flag.Parse()
	for joins := bufio.NewScanner(os.Stdin); joins.Scan(); {
		config := standin.Config{
			Join: joins.Text(), Dir: ".", Slots: *slots,
			Prompted: func(s *standin.Session, _ provider.Prompt) { s.Say(s.Request()) },
			Answered: func(s *standin.Session) { s.Say(provider.TurnEnded{Status: record.Completed}) },
		}
		go func() { log.Fatal(standin.Run(context.Background(), config)) }()
	}
}

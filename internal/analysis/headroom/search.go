// Package headroom finds the largest count of replicas that holds, in few runs. It guesses where that is, and only runs decide.
package headroom

// Answer is what a run with some count showed.
type Answer struct {
	Holds bool
	// Guess is, after a run that does not hold, the count that probably does. It is negative if the run gives no clue.
	Guess int
}

// Search is a question, with what is known of its answer.
type Search struct {
	// Holds is a count that does. Fails is a larger one that does not, or that is not to be tried.
	Holds, Fails int
	// First is the count to try first.
	First int
	Try   func(replicas int) (Answer, error)
}

// mostGuesses keeps a run's clues from leading the search one replica at a time.
const mostGuesses = 4

// stepsFromGuess lead away from one, before the search halves what is left. A guess is mostly right or nearly so, and otherwise may be far off.
var stepsFromGuess = []int{1, 1, 4, 16, 128, 1024, 8192}

// Largest is a count that holds, while one more is known not to or is past the bound.
func (s Search) Largest() (int, error) {
	next := s.First
	steps := stepsFromGuess
	guesses := 0
	for s.Fails-s.Holds > 1 {
		tried := min(max(next, s.Holds+1), s.Fails-1)
		answer, err := s.Try(tried)
		if err != nil {
			return 0, err
		}

		step := s.Fails
		if len(steps) > 0 {
			step = steps[0]
			steps = steps[1:]
		}
		if answer.Holds {
			s.Holds = tried
			next = min(tried+step, s.middle())
		} else {
			s.Fails = tried
			next = max(tried-step, s.middle())
		}

		if !answer.Holds && guesses < mostGuesses && s.Holds <= answer.Guess && answer.Guess < s.Fails {
			guesses++
			next = answer.Guess
			steps = stepsFromGuess
		}
	}
	return s.Holds, nil
}

func (s Search) middle() int { return (s.Holds + s.Fails) / 2 }

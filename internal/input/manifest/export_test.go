package manifest

// Objects parses the piece, opening any lists in it.
func (p Piece) Objects() ([]Object, error) {
	contents, err := p.Parse(nil)
	return contents.Objects, err
}

package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

const (
	parallelAssignment = "a parallel assignment is for a swap or a call's results; write one statement for each"
	writingHeader      = "a header only declares and tests; put this statement before it"
)

type fault struct {
	at      token.Pos
	message string
}

func check(file *ast.File) []fault {
	var faults []fault
	ast.Inspect(file, func(node ast.Node) bool {
		if assignment, is := node.(*ast.AssignStmt); is && isParallel(assignment) {
			faults = append(faults, fault{assignment.Pos(), parallelAssignment})
		}
		if declaration, is := node.(*ast.ValueSpec); is && len(declaration.Values) > 1 {
			faults = append(faults, fault{declaration.Pos(), parallelAssignment})
		}
		if header := headerOf(node); header != nil && !isDeclaration(header) {
			faults = append(faults, fault{header.Pos(), writingHeader})
		}
		return true
	})
	return faults
}

func isParallel(assignment *ast.AssignStmt) bool {
	isSwap := assignment.Tok == token.ASSIGN && slices.Equal(sortedTexts(assignment.Lhs), sortedTexts(assignment.Rhs))
	return len(assignment.Rhs) > 1 && !isSwap
}

func sortedTexts(expressions []ast.Expr) []string {
	texts := make([]string, len(expressions))
	for i, expression := range expressions {
		texts[i] = types.ExprString(expression)
	}
	slices.Sort(texts)
	return texts
}

// headerOf is the statement before the condition of an if or a switch, or nil.
func headerOf(node ast.Node) ast.Stmt {
	switch statement := node.(type) {
	case *ast.IfStmt:
		return statement.Init
	case *ast.SwitchStmt:
		return statement.Init
	case *ast.TypeSwitchStmt:
		return statement.Init
	}
	return nil
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, is := statement.(*ast.AssignStmt)
	return is && assignment.Tok == token.DEFINE
}

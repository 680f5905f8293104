// Prints the functions and methods of the Go files listed on stdin.
package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"io"
	"log"
	"os"
	"reflect"
	"strings"
)

// dump writes a tree without positions, comments, parentheses or the spelling of literals.
func dump(out io.Writer, value reflect.Value) {
	if !value.IsValid() {
		fmt.Fprint(out, "nil ")
		return
	}
	switch node := value.Interface().(type) {
	case token.Pos, *ast.CommentGroup:
		return
	case *ast.ParenExpr:
		dump(out, reflect.ValueOf(node.X))
		return
	case *ast.BasicLit:
		if node != nil {
			fmt.Fprint(out, node.Kind, constant.MakeFromLiteral(node.Value, node.Kind, 0).ExactString(), " ")
			return
		}
	// In these two, only a position says that `...` or `=` is there.
	case ast.CallExpr:
		fmt.Fprint(out, node.Ellipsis.IsValid())
	case ast.TypeSpec:
		fmt.Fprint(out, node.Assign.IsValid())
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		dump(out, value.Elem())
	case reflect.Struct:
		fmt.Fprint(out, value.Type().Name(), "{")
		for i := range value.NumField() {
			dump(out, value.Field(i))
		}
		fmt.Fprint(out, "}")
	case reflect.Slice:
		fmt.Fprint(out, "[")
		for i := range value.Len() {
			dump(out, value.Index(i))
		}
		fmt.Fprint(out, "]")
	default:
		fmt.Fprint(out, value.Interface(), " ")
	}
}

func name(function *ast.FuncDecl) string {
	if function.Recv != nil {
		for node := range ast.Preorder(function.Recv.List[0].Type) {
			if receiver, ok := node.(*ast.Ident); ok {
				return receiver.Name + "." + function.Name.Name
			}
		}
	}
	return function.Name.Name
}

func code(function *ast.FuncDecl) string {
	hash := sha256.New()
	if function.Doc != nil {
		for _, comment := range function.Doc.List {
			if strings.HasPrefix(comment.Text, "//go:") {
				fmt.Fprintln(hash, comment.Text)
			}
		}
	}
	dump(hash, reflect.ValueOf(function))
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func main() {
	out := json.NewEncoder(os.Stdout)
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		file, err := parser.ParseFile(token.NewFileSet(), paths.Text(), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				out.Encode([]string{paths.Text(), name(function), code(function)})
			}
		}
	}
}

// Is built with solution.go, and answers one dungeon after another.
package main

// The plain names are left to the solution.
import (
	harnessBinary "encoding/binary"
	harnessFmt "fmt"
	harnessOs "os"
)

func harnessRead(dungeons *harnessOs.File, count int) []int {
	wide := make([]int64, count)
	if harnessBinary.Read(dungeons, harnessBinary.LittleEndian, wide) != nil {
		harnessOs.Exit(0)
	}
	numbers := make([]int, count)
	for index, number := range wide {
		numbers[index] = int(number)
	}
	return numbers
}

func main() {
	dungeons := harnessOs.Stdin
	answers := harnessOs.Stdout
	harnessOs.Stdin, _ = harnessOs.Open(harnessOs.DevNull)
	harnessOs.Stdout, _ = harnessOs.OpenFile(harnessOs.DevNull, harnessOs.O_WRONLY, 0)
	harnessFmt.Fprint(answers, "\n@dungeondp ready\n")
	for {
		sizes := harnessRead(dungeons, 2)
		dungeon := make([][]int, sizes[0])
		for row := range dungeon {
			dungeon[row] = harnessRead(dungeons, sizes[1])
		}
		harnessFmt.Fprintf(answers, "\n@dungeondp %v\n", calculateMinimumHP(dungeon))
	}
}

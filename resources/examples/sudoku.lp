% Reads a filled 9 x 9 sudoku. The input board has its 81 cells, row by row.
nn(digit(81, board), [1, 2, 3, 4, 5, 6, 7, 8, 9]).

in(Cell, row(Cell / 9)) :- Cell = 0..80.
in(Cell, column(Cell \ 9)) :- Cell = 0..80.
in(Cell, block(Cell / 27, Cell \ 9 / 3)) :- Cell = 0..80.
unit(Unit) :- in(_, Unit).

:- unit(Unit), N = 1..9, #count { Cell : in(Cell, Unit), digit(Cell, board, N) } != 1.

#show digit/3.

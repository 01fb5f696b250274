% Modules by the concept that they are attached to, which may be a variable.
nn(M, [A]) :: evaluate(M, A).
nn(M, [A, B]) :: evaluate(M, A, B).
nn(M, [A, B, C]) :: evaluate(M, A, B, C).
nn(M, [A, B, C, D]) :: evaluate(M, A, B, C, D).

nn(M, [A], Tensor) :: execute(M, A, Tensor).
nn(M, [A, B], Tensor) :: execute(M, A, B, Tensor).
nn(M, [A, B, C], Tensor) :: execute(M, A, B, C, Tensor).
nn(M, [A, B, C, D], Tensor) :: execute(M, A, B, C, D, Tensor).

% A model adds a fact for each of its modules.
attached(_) :- fail.

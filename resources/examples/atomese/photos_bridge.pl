% Import this into a photos project to ask fat_zebra.atomese of its images.

% The regions are bounding boxes only to whoever asks for that: they are no words.
is_a(X, Kind) :- Kind == 'BoundingBox', region(Region), X = Region.

runNN(X, W) :- kind_of(W, attribute), attr(X, W).
runNN(X, W) :- \+ kind_of(W, attribute), name(X, W).

is_a(build, attribute).
is_a(fat, build).

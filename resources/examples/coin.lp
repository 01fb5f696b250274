% Under heads there are two stable models, which share its 0.6. So tails is the likeliest.
@0.6 heads; @0.4 tails.
{ win } :- heads.

query(win).

#show heads/0. #show tails/0. #show win/0.

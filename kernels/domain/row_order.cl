// Moves one column's rows to their places in the Morton order. A row has 1, 2 or 4 `words`. Those that are
// not among the `count` sorted particles from `first` are dropped. One work-item takes each row.
kernel void move_to_places(global const uint* restrict column, uint words, uint rows,
                           global const uint* restrict places, uint first, uint count,
                           global uint* restrict moved) {
  const uint row = get_global_id(0);
  if (row >= rows || places[row] - first >= count) return;
  const uint place = places[row] - first;
  if (words == 4) {
    ((global uint4*)moved)[place] = ((global const uint4*)column)[row];
  } else if (words == 2) {
    ((global uint2*)moved)[place] = ((global const uint2*)column)[row];
  } else {
    moved[place] = column[row];
  }
}

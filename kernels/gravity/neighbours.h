// Keeps track of the four nearest neighbours of a particle in each lane. The includer defines `lane`.
//
// Solvers report them to rounding.cl as a quad. Its x and y are the squared distances to the nearest and the
// fourth nearest source, which are infinite if there is none, and its z is the mass of the nearest.

typedef struct {
  lane squares[4];  // The squared distances, in rising order.
  lane mass;        // The mass of the nearest neighbour.
} Neighbours;

INLINE Neighbours no_neighbours() {
  const Neighbours none = {{(lane)INFINITY, (lane)INFINITY, (lane)INFINITY, (lane)INFINITY}, (lane)0};
  return none;
}

INLINE void add_neighbour(Neighbours* found, lane squared, float mass) {
  found->mass = squared < found->squares[0] ? (lane)mass : found->mass;
#pragma unroll
  for (int k = 3; k > 0; --k) found->squares[k] = min(found->squares[k], max(found->squares[k - 1], squared));
  found->squares[0] = min(found->squares[0], squared);
}

// Lorenz's (1963) equations give a velocity at each place, and a force has to give an acceleration. So this
// gives that of a particle which follows the flow, and draws any other towards it.
real3 acceleration(real3 position, real3 velocity, real time, Parameters p) {
  const real x = position.x;
  const real y = position.y;
  const real z = position.z;
  const real3 flow = (real3)(p.sigma * (y - x), x * (p.rho - z) - y, x * y - p.beta * z);
  const real3 change = (real3)(p.sigma * (flow.y - flow.x), flow.x * (p.rho - z) - x * flow.z - flow.y,
                               flow.x * y + x * flow.y - p.beta * flow.z);
  return change + p.grip * (flow - velocity);
}

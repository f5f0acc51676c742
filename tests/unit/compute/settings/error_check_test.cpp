// A run checks its errors as it goes.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/engine/frames/frame_schedule.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "tests/support/json.hpp"
#include "tests/support/random_systems.hpp"
#include "tests/support/running.hpp"

namespace polyglow {
namespace {

class ErrorChecks : public testing::Test {
 protected:
  static Arguments run_of(const std::string& name, const std::string& time) {
    return {"run", POLYGLOW_FIXTURES "/defaults/" + name, "--until", time};
  }

  /// Returns the first warning, which must come in the first half of the run.
  static std::string warning_of(const Arguments& arguments) {
    const Exit exit = run_polyglow(arguments + Arguments{"--json"});
    EXPECT_EQ(exit.status, 0) << exit.err;
    const Json summary = Json::parse(exit.out);
    if (summary["warnings"].empty()) return {};
    const Json first = summary["warnings"][0];
    EXPECT_LT(first["time"], summary["time"].get<double>() / 2);
    EXPECT_THAT(exit.err, testing::HasSubstr("warning: " + first["message"].get<std::string>()));
    return first["message"];
  }

  /// Starts a smooth sphere with an automatic shared step that is far too long.
  static std::unique_ptr<Simulation> coarse_run(const WorkerPlan& plan) {
    Random random(1);
    const Snapshot system{plummer_sphere(300, 1, 1, random)};
    Parameters parameters = choose_parameters({{.softening = 0.15}}, system, {1e10});
    parameters.time_step = 0.25;
    return std::make_unique<Simulation>(system, parameters, list_devices(), plan);
  }

  Scratch scratch;
};

TEST_F(ErrorChecks, WarnOfTheEnergyUnderTheUsersStep) {
  EXPECT_THAT(warning_of(run_of("comet.csv", "62.8") + Arguments{"--dt", "0.05"}),
              testing::HasSubstr("energy has changed"));
  EXPECT_EQ(warning_of(run_of("comet.csv", "62.8") + Arguments{"--dt", "0.001"}), "");
}

TEST_F(ErrorChecks, SeeASmallComponentThatTheTotalEnergyHides) {
  const Arguments run = run_of("cluster_in_galaxy.toml", "0.005");
  EXPECT_THAT(warning_of(run + Arguments{"--dt", "0.001"}), testing::HasSubstr("component of particle 2001"));
  EXPECT_LT(polyglow_json(run + Arguments{"--dt", "0.001"})["energy_error"], 1e-3);
  EXPECT_EQ(warning_of(run + Arguments{"--dt", "0.00005"}), "");
}

TEST_F(ErrorChecks, SeeASmallComponentUnderBlockSteps) {
  const Arguments run =
      run_of("cluster_both_softenings.toml", "0.01") + Arguments{"--block-steps", "--dt", "0.002"};
  EXPECT_THAT(warning_of(run + Arguments{"--step-tolerance", "20"}),
              testing::HasSubstr("component of particle 2001"));
  EXPECT_EQ(warning_of(run), "");
}

TEST_F(ErrorChecks, TakeABadStepAgainWithTheSameBitsOnAnySplit) {
  // No criterion foresees the reversal of the acceleration at the centre of a cusp.
  Random random(1);
  Snapshot system{Particles(20)};
  for (Particle& tracer : system.particles)
    tracer.position = log_uniform(random, 0.5, 2) * random.direction();
  const std::vector<ExternalField> fields{{.model = FieldModel::hernquist, .mass = 1, .radius = 1}};
  const auto run = [&](const WorkerPlan& plan) {
    Simulation simulation(system, choose_parameters({{.external_forces = {fields}}}, system, {1e10}),
                          list_devices(), plan);
    run_until(simulation, 12);
    simulation.check_errors();
    EXPECT_GT(simulation.run_state().errors.tightenings, 0);
    return simulation.particles();
  };
  const Particles end = run({{0}});
  for (std::size_t i = 0; i < end.size(); ++i) {
    const double energy =
        glm::dot(end[i].velocity, end[i].velocity) / 2 + field_force(fields, end[i].position, 1).potential;
    EXPECT_NEAR(energy / field_force(fields, system.particles[i].position, 1).potential, 1, 0.01) << i;
  }
  EXPECT_TRUE(run({{0, 0}, {1, 3}}) == end);
}

TEST_F(ErrorChecks, PassABallThatBouncesAndAForceThatStarts) {
  const Json ball = polyglow_json({"run", scratch.write("ball.csv", "mass,x,y,z\n1,0,0,1\n"), "--field",
                                   "uniform,acceleration=0:0:-1", "--obstacle", "plane", "--until", "20"});
  EXPECT_NEAR(ball["energy_final"].get<double>(), 1, 1e-3);
  const std::string thrust = scratch.write("thrust.cl",
                                           "real3 acceleration(real3 x, real3 v, real t, Parameters p) { "
                                           "return (real3)(0, t > 1 ? 0.05 : 0, 0); }");
  EXPECT_EQ(warning_of(run_of("comet.csv", "3") + Arguments{"--force", thrust}), "");
}

TEST_F(ErrorChecks, SeeAClusterOnAFastOrbitInAField) {
  const Arguments run = run_of("open_cluster.toml", "0.02") + Arguments{"--softening", "0.0003", "--dt"};
  EXPECT_THAT(warning_of(run + Arguments{"0.002"}), testing::HasSubstr("component"));
  EXPECT_EQ(warning_of(run + Arguments{"0.0001"}), "");
}

TEST_F(ErrorChecks, SeeOneTracersClosePassage) {
  const Arguments comet{
      "run", scratch.write("comet.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1.9,0,0,0,0.23,0\n"),
      "--until", "20"};
  EXPECT_THAT(warning_of(comet + Arguments{"--dt", "0.02"}), testing::HasSubstr("orbit of particle 2"));
  EXPECT_THAT(warning_of(comet + Arguments{"--step-tolerance", "2"}),
              testing::HasSubstr("orbit of particle 2"));
  EXPECT_THAT(warning_of(run_of("tracer_orbit.toml", "3") + Arguments{"--dt", "0.002"}),
              testing::HasSubstr("orbit"));
  EXPECT_EQ(warning_of(comet + Arguments{"--dt", "0.001"}), "");
}

TEST_F(ErrorChecks, AllowForForcesThatDoWork) {
  const std::string drag = scratch.write(
      "drag.cl", "real3 acceleration(real3 x, real3 v, real t, Parameters p) { return -0.3 * v; }");
  const Arguments dragged{"run",  "plummer", "--count", "300",     "--softening",
                          "0.15", "--until", "4",       "--force", drag};
  const Json summary = polyglow_json(dragged);
  EXPECT_LT(summary["energy_final"], 1.5 * summary["energy_initial"].get<double>());
  EXPECT_TRUE(summary["warnings"].empty());
  EXPECT_TRUE(summary["energy_error"].is_null());
  EXPECT_THAT(warning_of(dragged + Arguments{"--dt", "0.6"}), testing::HasSubstr("component"));
}

TEST_F(ErrorChecks, FindNoFaultWithTheBuiltInScenes) {
  for (const auto& [scene, time] : {std::pair{"attractor", "3"},
                                    {"fountain", "5"},
                                    {"rings", "20"},
                                    {"tidal-stream", "0.2"},
                                    {"milky-way", "0.2"},
                                    {"cold-collapse", "1.5"},
                                    {"collision", "20"}})
    EXPECT_EQ(warning_of({"run", scene, "--count", "2000", "--until", time}), "") << scene;
}

TEST_F(ErrorChecks, TightenAnAutomaticStepWithTheSameBitsOnAnySplit) {
  const auto one = coarse_run({{0}});
  const auto three = coarse_run({{0, 0, 0}, {1, 4, 2}});
  run_until(*one, 20);
  run_until(*three, 20);
  EXPECT_EQ(one->time(), 20);
  EXPECT_GT(one->run_state().errors.tightenings, 0);
  EXPECT_EQ(one->parameters().time_step,
            std::ldexp(0.25, -static_cast<int>(one->run_state().errors.tightenings)));
  EXPECT_NEAR(one->measure()->energy() / one->run_state().initial_totals->energy(), 1, 0.01);
  EXPECT_TRUE(one->particles() == three->particles());

  Parameters softer = three->parameters();
  softer.softening *= 2;
  const double progress = three->errors().progress();
  three->retune(softer);
  EXPECT_EQ(three->errors().progress(), progress);

  one->reset();
  EXPECT_EQ(one->parameters().time_step, 0.25);
  // A video's frames stay evenly spaced in time.
  const double lead = seek_frame(*one, 10.3, {}).value();
  EXPECT_NEAR(one->time() + lead, 10.3 * 0.25, 1e-9);
  EXPECT_GT(one->step(), 11);
}

TEST_F(ErrorChecks, StopAnAutomaticRunThatCannotBeRight) {
  const std::string pair = scratch.write("pair.csv", "mass,x,y,z\n1,0,0,0\n1,1,0,0\n");
  const Exit exit = run_polyglow({"run", pair, "--until", "2", "--checkpoint", scratch / "kept.hdf5"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, testing::AllOf(testing::HasSubstr("collided"), testing::HasSubstr("kept.hdf5")));
  // They meet at time pi / 4, and the checkpoint is from before that.
  EXPECT_LT(polyglow_json({"info", scratch / "kept.hdf5"})["time"], 0.785);
  const Json softened = polyglow_json({"run", scratch / "kept.hdf5", "--until", "2", "--softening", "0.01"});
  EXPECT_LT(softened["energy_error"], 1e-6);
}

TEST_F(ErrorChecks, AllowABodyAtRestWhereTheForcesCancel) {
  for (const std::size_t count : {8U, 300U}) {
    Snapshot ring{{{.mass = 1}}};
    for (std::size_t k = 0; k < count; ++k) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(count);
      ring.particles.push_back(
          {0, 1e-9, {std::cos(angle), std::sin(angle), 0}, {-std::sin(angle), std::cos(angle), 0}});
    }
    Simulation simulation(ring, choose_parameters({}, ring, {1e10}), list_devices(), {{0}});
    run_until(simulation, 6);
    EXPECT_LT(simulation.statistics().particle_steps, 5000 * count);
    EXPECT_NEAR(glm::length(simulation.particles()[1].position), 1, 1e-4);
  }
}

}  // namespace
}  // namespace polyglow

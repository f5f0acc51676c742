#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/option_name.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

using testing::Contains;
using testing::HasSubstr;

Loaded read_text(const std::string& text, const std::string& columns = "") {
  const Scratch scratch;
  return read_snapshot(scratch.write("table", text), {columns});
}

Particles one_star() {
  return {{0, 1.5, {1, 2, 3}, {4, 5, -600}}};
}

TEST(Table, ReadsTablesAsPeopleSaveThem) {
  for (const char* text :
       {"id,mass,x,y,z,vx,vy,vz\n0,1.5,1,2,3,4,5,-600",
        "\xef\xbb\xbfid,mass,x,y,z,vx,vy,vz\r\n0,1.5,1,2,3,4,5,-6e2\r\n\r\n,,,,,,,\r\n",
        "mass,x,y,z,vx,vy,vz\r1.5,1,2,3,4,5,-600\r",
        "sep=;\nMy stars\n\nID;Mass;X;Y;Z;VX;VY;VZ\n# a note\n0;1,5;1;2;3;4;+5;-6D2\n",
        "vz\tvy\tvx\tz\ty\tx\tmass\n-600\t5\t4\t3\t2\t1\t1.5\n",
        "m\t\tx\ty\tz\tvx\tvy\tvz\n1,5\t1\t\t2\t3\t4\t5\t-600\n",
        "# x y z are positions\n# x y z vx vy vz m\n  1 2 3  4 5 -600  1.5 # the first\n",
        "% Columns: x, y, z, u, v, w, m\n1 2 3 4 5 -600 1.5\n",
        "Run 1 2 3\nMasses Pos_X Pos_Y Pos_Z xvel yvel zvel\n---- ----\n1.5 1 2 3 4 5 -600\n",
        ",m,pos[0],pos[1],pos[2],vel[0],vel[1],vel[2]\n9,1.5,1,2,3,4,5,-600\n",
        "m,x1,x2,x3,v1,v2,v3,note\n\"1,5\",1,2,3,4,5,-600,\n",
        "\"m\" x y z vx vy vz\n\"1\" 1.5 1 2 3 4 5 -0.6+003 ! from R",
        "note,m,x,y,z,vx,vy,vz\n5\" disk,1.5,1,2,3,4,5,-600",
        "| m | x | y | z | vx | vy | vz |\n|---|---|\n| 1.5 | 1 | 2 | 3 | 4 | 5 | -600 |\n",
        "id,m,x,y,z,vx,vy,vz\n,1.5,1,2,3,4,5,-600\nid,m,x,y,z,vx,vy,vz\n",
        "# 1:x 2:y 3:z 4:vx 5:vy 6:vz 7:m\n1 2 3 4 5 -600 1.5\n",
        "#x(0) y(1) z(2) vx(3) vy(4) vz(5) mass(6)\n1 2 3 4 5 -600 1.5\n",
        "# velocity, position(3), mass\n4,5,-600,1,2,3,1.5\n",
        "     m  x  y  z  vx  vy    vz\n7  1.5  1  2  3   4   5  -600\n",
        "\tname\tm\tx\ty\tz\tvx\tvy\tvz\tnote\n7\tNGC 104\t1.5\t1\t2\t3\t4\t5\t-600\t\n",
        "\tm\tx\ty\tz\tvx\tvy\tvz\tnote\n7\t1.5\t1\t2\t3\t4\t5\t-600\t\n",
        "m\tx\ty\tz\tvx\tvy\tvz\nN\tN\tN\tN\tN\tN\tN\n1.5\t1\t2\t3\t4\t5\t-600\n",
        "     m  x  y  z  vx  vy    vz\nid\n7  1.5  1  2  3   4   5  -600\n",
        "# 1 x\n# 2 y\n# 3 z\n# Column 4: vx (km/s)\n# 5 vy\n# 6 vz\n# 7 m of the star\n1 2 3 4 5 -600 1.5\n",
        "|m|x|y|z|vx|vy|vz|\n|double|double|double|double|double|double|double|\n 1.5 1 2 3 4 5 -600\n",
        "m x y z vx vy vz Z M(t=0)\n1.5 1 2 3 4 5 -600 0.02 2\n",
        "particle_index,particle_mass,particle_position_x,pos_y,pos_z,v_x,v_y,v_z\n0,1.5,1,2,3,4,5,-600",
        "\"name\",\"mass\",x,y,z,vx,vy,vz\n\"Sun,\nthe\", \"1.5\", 1, 2, 3, 4, 5, -600\n"}) {
    EXPECT_EQ(read_text(text).snapshot.particles, one_star()) << text;
  }
}

TEST(Table, ReadsUtf16AndLinesThatCrossItsBuffer) {
  std::string text = "m\tx\ty\tz\tvx\tvy\tvz\r\n";
  for (int row = 0; row < 9000; ++row)
    text += "1.5\t1\t2\t3\t4\t5\t-600" + std::string(static_cast<std::size_t>(row % 3), ' ') + "\r\n";
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& bytes : {text, wide}) EXPECT_EQ(read_text(bytes).snapshot.particles.size(), 9000);
  EXPECT_THAT(complaint([&] { read_text(text + "oops"); }), HasSubstr("line 9002:"));
}

TEST(Table, TakesTheUsualOrdersAndSaysSo) {
  for (const char* text :
       {"1.5 1 2 3 4 5 -600\n", "0,1.5,1,2,3,4,5,-600", "1,5 1 2 3 4 5 -600",
        "# The mass, then x, y and z, then vx, vy and vz\n1.5 1 2 3 4 5 -600",
        "A star\n1\n1.5;1;2;3;4;5;-600", "\t0\t1\t2\t3\t4\t5\t6\n0\t1.5\t1\t2\t3\t4\t5\t-600",
        ",0,1,2,3,4,5,6,7\n9,0,1.5,1,2,3,4,5,-600", "# masses, positions and velocities\n1.5 1 2 3 4 5 -600",
        "0,1,2,3,4,5,6\n1.5,1,2,3,4,5,-600"}) {
    const Loaded loaded = read_text(text);
    EXPECT_EQ(loaded.snapshot.particles, one_star()) << text;
    EXPECT_THAT(loaded.notes, Contains(HasSubstr("mass,x,y,z,vx,vy,vz; " + option_name("columns")))) << text;
  }
}

TEST(Table, FindsItsTime) {
  for (const std::string above :
       {"1 2.5", "7 1 2.5", "7\n1\n2.5", "1\n3\n2.5", "7 1 2.5 0 0 0 0 0 0", "#time: 2.5", "# N=1, t=2.5",
        "# at time 2.5", "# relaxation time = 9\n# Time: 12:30\n# T = 300\n# Time = 2.5"}) {
    EXPECT_EQ(read_text(above + "\n1.5 1 2 3 4 5 -600 0 0 0\n", "m,x,y,z").snapshot.time, 2.5) << above;
  }
  EXPECT_EQ(read_text("t,m,x,y,z\n2.5,1,0,0,0\n2.5,1,1,0,0\n").snapshot.time, 2.5);
  EXPECT_NEAR(
      read_text("# time = 1 Myr\nm_msun x_pc y_pc z_pc vx_kms vy_kms vz_kms\n1 0 0 0 0 0 0").snapshot.time,
      1.02271, 1e-5);
}

TEST(Table, DistinguishesSeveralTimesFromEachParticlesOwn) {
  const auto table = [](const char* header, std::initializer_list<const char*> starts) {
    std::string text = header + std::string(",m,x,y,z\n");
    for (const char* start : starts) text += start + std::string(",1,2,3,4\n");
    return text;
  };
  for (const std::string& text :
       {table("t,id", {"0,5", "0,6", "1,5", "1,6"}), table("Time,name", {"0,a", "1,a", "0,b", "1,b"}),
        table("step", {"0", "0", "0", "10", "10"}), table("t", {"0", "1", "2", "3"}),
        std::string("#time: 0\n1 2 3 4\n#time: 1\n1 2 3 4\n")})
    EXPECT_THAT(complaint([&] { read_text(text); }), HasSubstr("each time its own file")) << text;
  for (const std::string& text :
       {table("t,id", {"0,5", "0,6", "1,7", "1,8"}), table("T,G", {"3,9", "1,8", "2,7", "5,6"})}) {
    const Snapshot snapshot = read_text(text).snapshot;
    EXPECT_EQ(std::tuple(snapshot.particles.size(), snapshot.time, snapshot.gravitational_constant),
              std::tuple(4U, 0, 1));
  }
}

TEST(Table, AssumesNoOrderThatItsRowsContradict) {
  std::string mass_last;
  std::string indexed;
  std::string wide;
  for (int row = 0; row < 12; ++row) {
    mass_last += fmt::format("0.{0} 1 2 3 4 {0} 0.25\n", row + 1);
    indexed += fmt::format("{0},1,2,3,4,5,{0}\n", row);
    wide += "0.5 ";
  }
  EXPECT_THAT(complaint([&] { read_text(mass_last); }), HasSubstr("the last one looks like the mass"));
  EXPECT_THAT(complaint([&] { read_text(indexed); }), HasSubstr("counts the rows"));
  wide = wide + "\n" + wide + "\n" + wide;
  EXPECT_THAT(complaint([&] { read_text(wide, "x,y,z"); }), HasSubstr("transpose it"));
  EXPECT_EQ(read_text(wide, "x,y,z,_").snapshot.particles.size(), 3);
}

TEST(Table, FillsInWhatIsLeftOutAndSaysSo) {
  const Loaded still = read_text("x,y,z,mass,speed\n1,2,3,4,5\n");
  EXPECT_EQ(still.snapshot.particles, (Particles{{0, 4, {1, 2, 3}}}));
  EXPECT_THAT(still.notes, Contains(HasSubstr("at rest; the other columns are speed")));
  const Loaded equal = read_text("1 2 3 9\n4 5 6 9\n", "z,y,x");
  EXPECT_EQ(equal.snapshot.particles, (Particles{{0, 0.5, {3, 2, 1}}, {1, 0.5, {6, 5, 4}}}));
  EXPECT_THAT(equal.notes, Contains(HasSubstr("share a mass of 1")));
}

TEST(Table, TakesColumnsThatAreGiven) {
  for (const char* header : {"", "a b c d e f g h\n", "id mass x y z vx vy vz\n"}) {
    EXPECT_EQ(
        read_text(header + std::string("1 2 3 4 5 -600 7 1.5"), "x,y,z,vx,vy,vz,_,m").snapshot.particles,
        one_star());
  }
  EXPECT_THAT(complaint([] { read_text("1 2 3 4", "x,y,z,mas"); }), HasSubstr("lack mass"));
  EXPECT_THAT(complaint([] { read_text("1 2 3", "m,x,y,z"); }),
              HasSubstr("has 3 columns, and " + option_name("columns") + " names 4"));
}

TEST(Table, GetsGFromTheUnitsOfItsColumns) {
  const char* ecsv = R"(# %ECSV 1.0
# datatype:
# - name: m
#   unit: solMass
# - {name: x, unit: pc}
# - {name: y}
# - {name: z}
# - {name: vx,
#   unit: 'km / s'}
# - {name: vy}
# - {name: vz}
m x y z vx vy vz
)";
  for (const std::string header :
       {"Mass [Msun] x (pc) y (pc) z (pc) vx [km/s] vy [km/s] vz [km/s]\n",
        "m_msun x_pc y_pc z_pc vx_kms vy_kms vz_km_s\n",
        "m x y z vx vy vz\nsolMass pc pc pc km/s km/s km/s\n",
        "m x y z vx vy vz\n# [M☉] [pc] [pc] [pc] [km/s] [km/s] [km/s]\n",
        "# m x y z vx vy vz\nMsun pc pc pc km/s km/s km/s\n",
        "# m [1e10 Msun/h] pos [1e10 pc/h] vel [km s^-1]\n", "# Msun pc pc pc km/s km/s km/s\n",
        "# Units: pc, km / s, solar masses\n", "# Positions in pc, velocities in km/s, masses in Msun\n",
        "# G = 4.30092e-3\n", "# G = 6.674e-11 m3/kg/s2\n# m[Msun] pos[pc] vel[km/s]\n",
        "# units: 2 x 10^{5} Msun, 200 kpc, km/s\n", "# m x y z vx vy vz (Msun, pc, km/s)\n", ecsv}) {
    for (const char* columns : {"", "m,x,y,z,vx,vy,vz"}) {
      const Snapshot snapshot = read_text(header + "1.5 1 2 3 4 5 -600", columns).snapshot;
      EXPECT_EQ(snapshot.particles, one_star()) << header;
      EXPECT_NEAR(snapshot.gravitational_constant, 4.30092e-3, 1e-8) << header << columns;
    }
  }
  EXPECT_NEAR(
      read_text("a[au],b[au],c[au],d[au/d],e[au/d],f[au/d],g[Msun]\n1,2,3,4,5,6,7", "x,y,z,vx,vy,vz,m")
          .snapshot.gravitational_constant,
      2.959122e-4, 1e-10);
  EXPECT_NEAR(read_text("# units: au, Msun, yr\n1 2 3 4 5 6 7").snapshot.gravitational_constant, 39.4769,
              1e-4);
}

TEST(Table, TakesNoValueFromAmbiguousText) {
  for (const std::string comment :
       {"converted from pc, Msun, km/s to N-body units", "stars brighter than G = 18", "G = 4 pi^2",
        "G = 6.674 x 10^-11", "units: kpc, km/s, 1d10 Msun", "units: kpc, km/s, 1,000 Msun",
        "a cluster of 5e4 Msun, 3 pc, 8 km/s", "x in kpc, m in Msun, v in code units, t in Myr",
        "created on 2024-05-01, time: 12.30"}) {
    const Snapshot snapshot = read_text("# " + comment + "\nm x y z vx vy vz\n1 2 3 4 5 6 7").snapshot;
    EXPECT_EQ(std::tie(snapshot.gravitational_constant, snapshot.time, snapshot.units),
              std::tuple(1, 0, std::nullopt))
        << comment;
  }
  EXPECT_THAT(read_text("# G = 4 pi^2\n1 2 3 4").notes, Contains(HasSubstr("speaks of G")));
}

TEST(Table, IsCosmologicalIfItsLengthsAreComoving) {
  const std::string units =
      "#Om = 0.3; Ol = 0.7; h = 0.5\n#Units: Masses in Msun / h, velocities in km / s, positions in Mpc / h";
  EXPECT_EQ(read_text("#a = 0.5\n" + units + " (comoving)\n1 2 3 4 5 6 7").snapshot.cosmology,
            (Cosmology{1, 0.3, 0.7, 0.5, {{1, -1}, {0, -1}, {0, 0}}}));
  const Snapshot physical = read_text(units + "\nm x y z vx vy vz\n1 2 3 4 5 6 7").snapshot;
  EXPECT_FALSE(physical.cosmology);
  EXPECT_DOUBLE_EQ(physical.units.value().length, 2e6 * parsec);
  EXPECT_THAT(read_text("m,x,y,z,redshift\n1,2,3,4,2\n").unread, Contains("redshift"));
}

TEST(Table, NamesTheLineAndTheCause) {
  const std::string header = "id,mass,x,y,z,vx,vy,vz\n";
  for (const auto& [table, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {header, "holds no particles"},
           {"Dear reader,\n", "no row of numbers"},
           {"m,x,y,z\n1,2 µm,3,4\n", "x is '2 µm'"},
           {"m,x,y,z\n1,\x1b[0m\xc2\x9b,3,4\n", "x is '?[0m?'"},
           {"m,x,y,z,unit_mass_g\n1,2,3,4,5\n1,2,3,4,6\n", "changes at row 2"},
           {"1,2,3,4,5,6\n", "line 1: it has 6 columns with no names"},
           {"0.5 1 2 3 4 5 6 7\n", "line 1: id is '0.5'"},
           {"a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n", "line 1: the columns lack mass, x, y, z"},
           {"# m x y z vx vy vz\n1 2 3 4 5 6 7 8\n", "line 1: it names 7 columns, and the rows have 8"},
           {"1 *** *** *** *** 6 7\n1 2 3 4 5 6 7\n", "line 1: x is '***'"},
           {"1,2,3,4\nm,x,y,z\n1,2,3,4\n", "line 2: this header is below the row on line 1"},
           {"# the positions and velocities, then the masses\n1 2 3 4 5 6 7\n",
            "names x,y,z,vx,vy,vz,mass, which is not the usual order"},
           {"# x,y,z [kpc]  vx,vy,vz [km/s]  m [Msun]\n1 2 3 4 5 6 7\n", "not the usual order"},
           {"m[log(Msun)],x,y,z\n1,2,3,4\n", "its mass is a logarithm"},
           {" m x y z note\n0 1 2 3 4 \n", "it has 5 values and the table has 6"},
           {"# m x y z\n1 2 3 4\n# x y z m\n1 2 3 4\n", "line 3: it names the columns in another order"},
           {"1 oops 3 4 5 6 7\n1 2 3 4 5 6 7\n", "line 1: x is 'oops'"},
           {"3 0.0\n1 2 3 4 5 6 7\n", "the count above its rows is 3, but there are 1"},
           {"id,mass,x,y,z,vx\n", "line 1: the columns lack vy, vz"},
           {"x,y,z,vx,vy,vz\n1,2,3,4,5,6\n", "lack mass"},
           {"x,mass,x,y,z,vx,vy,vz\n", "two columns are named x"},
           {"m,x [pc],y [kpc],z\n1,2,3,4\n", "x and y have different units"},
           {header + "0,1,0,0,0,0,0,0\nTotal,1,0,0,0,0,0,0\n", "line 3: 'Total' is a summary"},
           {header + "0,1,2\n", "line 2: it has 3 values and the table has 8"},
           {header + "a,b,c,d,e,f,g,h\n", "line 2: mass is 'b'"},
           {header + "0,1,0,0,0,0,0,0\n1,1,nan,0,0,0,0,0\n", "line 3: x is 'nan'"},
           {header + "0,1,,0,0,0,0,0\n", "line 2: x is ''"},
           {header + "0,-1,0,0,0,0,0,0\n", "line 2: the mass -1 is negative"},
           {header + "0.5,1,0,0,0,0,0,0\n", "line 2: id is '0.5'"},
           {header + "0,\"1,234\",0,0,0,0,0,0\n", "line 2: its commas may be decimal marks"},
           {header + "0,1,0,0,0,0,0,\"0\n", "line 2: a quote is not closed"},
           {"m,x,y,z\n1,0,0,0\n#N/A,0,0,0\n", "line 3: mass is '#N/A'"},
           {"mass;x;y;z;vx;vy;vz\n1,5;1.234;0;0;0;0;0\n", "decimal mark"},
           {std::string(3'000'000, '1'), "line 1 is longer than"},
           {std::string("\x89PNG\0", 5), "no format that is known"}}) {
    EXPECT_THAT(complaint([&, &text = table] { read_text(text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace polyglow

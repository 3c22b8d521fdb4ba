// A host that runs one Lua script on each rank of an MPI job, and lets the scripts exchange
// vectors. Usage: mpiexec -n RANKS mpi-host SCRIPT [ARGUMENT]...
//
// The script is called with gpuprim, a table `mpi`, and the arguments. Its vectors go to MPI
// without a copy. They must be on the CPU, since only some builds of MPI can read a GPU's memory.
#include <lauxlib.h>
#include <limits.h>
#include <lualib.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "gpuprim.h"

typedef struct {
  double *data;
  int length;
} buffer;

static buffer check_buffer(lua_State *L, int index) {
  gpuprim_span span = gpuprim_checkspan(L, index);
  luaL_argcheck(L, strcmp(span.device, "cpu") == 0 && strcmp(span.type, "f64") == 0, index,
                "expected a vector of f64 on the CPU");
  luaL_argcheck(L, span.length <= INT_MAX, index, "too long for one message");
  return (buffer){span.data, (int)span.length};
}

static int rank_count(void) {
  int count;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

// A rank outside the job is nobody: nothing goes to it, or comes from it.
static int check_rank(lua_State *L, int index) {
  lua_Integer rank = luaL_checkinteger(L, index);
  return rank >= 0 && rank < rank_count() ? (int)rank : MPI_PROC_NULL;
}

// mpi.sendrecv(sent, destination, received, source)
static int sendrecv(lua_State *L) {
  buffer sent = check_buffer(L, 1), received = check_buffer(L, 3);
  MPI_Sendrecv(sent.data, sent.length, MPI_DOUBLE, check_rank(L, 2), 0, received.data,
               received.length, MPI_DOUBLE, check_rank(L, 4), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 0;
}

// mpi.allgather(own, all) fills `all` with each rank's `own`, in the order of the ranks.
static int allgather(lua_State *L) {
  buffer own = check_buffer(L, 1), all = check_buffer(L, 2);
  luaL_argcheck(L, all.length == (int64_t)own.length * rank_count(), 2, "wrong length");
  MPI_Allgather(own.data, own.length, MPI_DOUBLE, all.data, own.length, MPI_DOUBLE, MPI_COMM_WORLD);
  return 0;
}

static void push_mpi(lua_State *L) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  lua_newtable(L);
  lua_pushinteger(L, rank);
  lua_setfield(L, -2, "rank");
  lua_pushinteger(L, rank_count());
  lua_setfield(L, -2, "size");
  lua_pushcfunction(L, sendrecv);
  lua_setfield(L, -2, "sendrecv");
  lua_pushcfunction(L, allgather);
  lua_setfield(L, -2, "allgather");
}

// Its argument is the command line from the script's name on.
static int run_script(lua_State *L) {
  char **words = lua_touserdata(L, 1);
  luaL_openlibs(L);
  if (luaL_loadfile(L, words[0]) != 0) return lua_error(L);
  lua_pushcfunction(L, luaopen_gpuprim);
  lua_call(L, 0, 1);
  push_mpi(L);
  for (words++; *words; words++) {
    luaL_checkstack(L, 1, "too many arguments");
    lua_pushstring(L, *words);
  }
  lua_call(L, lua_gettop(L) - 2, 0);
  return 0;
}

// The other ranks may be waiting for this one, so a failure ends them all.
static int fail(const char *problem) {
  (void)fprintf(stderr, "mpi-host: %s\n", problem ? problem : "the script raised an error");
  return MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int count, char **words) {
  int level; // gpuprim has threads of its own, which never call MPI
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &level);
  if (count < 2) return fail("usage: mpiexec -n RANKS mpi-host SCRIPT [ARGUMENT]...");
  lua_State *L = luaL_newstate();
  if (!L) return fail("not enough memory");
  lua_pushcfunction(L, run_script);
  lua_pushlightuserdata(L, words + 1);
  if (lua_pcall(L, 1, 0, 0) != 0) return fail(lua_tostring(L, -1));
  lua_close(L);
  return MPI_Finalize();
}

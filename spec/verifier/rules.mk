# The program with which spec/verifier_spec.lua gives the verifier programs that no pass would make.
$(BUILD)/verify-programs: spec/verifier/programs.c $(addprefix $(COMMON_BUILD)/,ir/verifier.o ir/program.o \
  ir/operations.o base/error.o base/types.o)
	$(CC) $(CFLAGS) $(REQUIRED_CFLAGS) $(LDFLAGS) -o $@ $^

SPEC_PROGRAMS += $(BUILD)/verify-programs

#!/usr/bin/env bash
# A C compiler for tune.bats. It counts its calls in ./builds, and spoils those that the environment
# lists: SLOW_BUILDS wait for WAIT_US in each kernel, and FAULTY_BUILDS, or all but the first, have
# the FAULT.
set -euo pipefail
build=$(($(cat builds 2>/dev/null || echo 0) + 1))
echo "$build" >builds
source=${*: -4:1}

if [[ $build == "${INTERRUPT_AT_BUILD-}" ]]; then kill -TERM "$PPID" && sleep 5; fi

planted=''
[[ " ${SLOW_BUILDS-} " != *" $build "* ]] || planted="extern int usleep(unsigned); usleep(${WAIT_US-30000});"
if [[ ${FAULT-} && $build != 1 && " ${FAULTY_BUILDS-$build} " == *" $build "* ]]; then
  case $FAULT in
    crash) planted='__builtin_trap();' ;;
    hang) planted='extern int pause(void); pause();' ;;
    wrong) sed -i 's/^  kernel(buffers.*/& ((float *)buffers[2])[5] += 1;/' "$source" ;;
    late) planted='extern int system(const char *); if (!system("grep -q once.more log")) __builtin_trap();' ;;
    refuse) exit 1 ;;
  esac
fi
sed -i "s/uir_host_tick(kernel);/$planted &/" "$source"
exec cc "$@" -O0

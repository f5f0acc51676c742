#!/usr/bin/env bash
# A run that outlasts the time limit of its job. Submit it with "sbatch slurm.sh", from the folder for its results.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-task=1
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@600

# Ten minutes before the limit, the ranks are asked to write a checkpoint and stop.
trap 'out_of_time=1; scancel --signal=USR1 "$SLURM_JOB_ID"' USR1

# With --resume, the same command starts the run, continues it, or finds that it has finished.
srun --mpi=pmix polyglow run collision --count 2e8 --until 28 \
  --checkpoint last.hdf5 --resume --series snap.hdf5 --diagnostics log.csv &
step=$!

# The signal interrupts the first wait, while the ranks are still writing.
status=0
wait "$step" || status=$?
if [[ -n ${out_of_time:-} && $status != 0 ]]; then
  wait "$step" || exec scontrol requeue "$SLURM_JOB_ID"
  status=0
fi
exit "$status"

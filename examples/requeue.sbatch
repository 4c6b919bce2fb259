#!/usr/bin/env bash
# Runs a case under Slurm for as many jobs as it takes:   sbatch requeue.sbatch wing.cfg
#SBATCH --nodes=2 --ntasks-per-node=4 --gres=gpu:4
#SBATCH --time=12:00:00 --requeue --open-mode=append
set -euo pipefail
folder=$(basename "${1%.*}").out

# The last half hour is for the checkpoint and the final files.
srun whorl run "$@" --output "$folder" --resume --max-wall-time "${WALL_TIME:-11h30m}"

# A run that has ended, failed, or was stopped by a file named STOP stays ended.
if grep -q '"stopped_by": "wall_time"' "$folder/summary.json"; then
  scontrol requeue "$SLURM_JOB_ID"
fi

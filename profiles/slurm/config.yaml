# snakemake --profile profiles/slurm --default-resources slurm_account=ACCOUNT slurm_partition=NAME
executor: slurm
jobs: 100
local-cores: 2 # jobs at a time on the login node
retries: 2
latency-wait: 60
# Pack short simulations 16 to a cluster job, which runs them two at a time.
group-components: [short=16]
slurm-status-command: squeue # works with no accounting database, and sees cancelled jobs
slurm-pass-command-as-script: true

package main

import (
	"errors"
	"log"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/agent"
)

func agentCommand() *cobra.Command {
	var options agent.Options
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Run a control-plane server of a cluster that Plumb built",
		Long: `Agent makes a new server a member of etcd and of the control plane. It then lets
nodes join, and installs the cluster's add-ons. The server's boot script starts
it, with the settings in /etc/plumb.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.ServerID == "" || options.EtcdDevice == "" {
				return errors.New("--server-id and --etcd-device are required; on a server, run systemctl restart plumb-node")
			}
			options.Log = log.New(cmd.OutOrStdout(), "plumb: ", 0)
			return agent.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.ServerID, "server-id", "", "the `ID` that Nova has for this server")
	cmd.Flags().StringVar(&options.EtcdDevice, "etcd-device", "", "the `PATH` of etcd's volume")
	return cmd
}

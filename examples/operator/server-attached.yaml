# The server of server.yaml, with one more port and a volume. Apply one or the other.
apiVersion: openstack.plumb.dev/v1alpha1
kind: Server
metadata:
  name: web
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  resource:
    flavorRef: small
    imageRef: linux
    ports:
      - portRef: web
      - portRef: spare
    volumes:
      - volumeRef: data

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

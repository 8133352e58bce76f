<InstrumentationManifest><Instrumentation><Regions>
<RegionRoot Guid="{00000000-0000-0000-0000-000000000000}" Name="Root">
  <Region Guid="{00000000-0000-0000-0000-000000000001}" Name="Frame" FriendlyName="F">
    <Start><Event Provider="{11111111-2222-3333-4444-555555555555}" Id="1" Version="0"/></Start>
    <Stop><Event Provider="Test-Provider" Id="2"/><PayloadIdentifier FieldName="Tag" FieldValue="^d.*" FieldValueRelationship="RegEx"/></Stop>
    <Match><Event TID="true"><Payload FieldName="Seq"/></Event><SelfNest PID="true"/></Match>
    <Naming><PayloadBased NameField="Tag" InstanceEndpoint="Stop"/></Naming>
    <Metadata><Owner>A</Owner></Metadata>
    <Region Guid="{00000000-0000-0000-0000-000000000002}" Name="Timed">
      <Start><Duration Provider="Test-Provider" Id="3" Duration="Seq" Multiplier="10"/></Start>
      <Stop><Event Provider="Test-Provider" Id="3"/></Stop>
      <Match><Parent AID="true"><Payload FieldName="Seq" TargetFieldName="CpuID"/></Parent></Match>
    </Region>
  </Region>
  <Region Guid="{00000000-0000-0000-0000-000000000003}" Name="Between">
    <Start><Region RegionGuid="{00000000-0000-0000-0000-000000000001}" Endpoint="Stop"/></Start>
    <Stop><Event Provider="Test-Provider" Name="Event5"/><PayloadIdentifier FieldName="CpuID" FieldValue="0"/></Stop>
    <Filter Type="OutPrev"><Region RegionGuid="{00000000-0000-0000-0000-000000000002}"/></Filter>
    <Naming><RegionBased RegionGuid="{00000000-0000-0000-0000-000000000002}" IfRelationTrue="a" IfRelationFalse="b"/></Naming>
  </Region>
</RegionRoot>
</Regions></Instrumentation></InstrumentationManifest>
